#pragma once

#include <functional>
#include <optional>

#include "comm/halo.hpp"
#include "hpcg/problem.hpp"

namespace wavelane::hpcg {

/// What joins one level of this rank to its neighbours: their points beside it, which are its
/// ghosts, and the entries in those columns. Without neighbours, its methods do nothing.
class Border {
public:
    /// The order of the level's rows, and of the next level's.
    enum class Order : std::uint8_t { natural, coloured };

    Border(const sparse::Context& context, const Level& level, Order order);

    [[nodiscard]] bool empty() const { return rows_.size() == 0; }

    /// Fetches the ghosts of x. Kernels launched in between overlap that, and may write x.
    void start(const double* x);
    void finish();

    /// Adds a multiple of the ghosts' share of A x to y.
    void add(double factor, double* y) const;
    /// Takes it from the residual at the injected points.
    void restrict_to(double* coarse_b) const;

    /// y = A x and x·y, given `own(dot)`, which does the same for the rank's own columns.
    void multiply(const double* x, double* y, double* dot, const std::function<void(double*)>& own);

private:
    void add_to(const Buffer<Index>& targets, double factor, double* y) const;

    device::Executor* device_;
    std::optional<comm::Halo> halo_;
    sparse::DeviceCsr matrix_;
    Buffer<Index> rows_;
    Buffer<Index> coarse_rows_;  ///< Negative for a row that is not injected.
    Buffer<double> ghosts_;
    Buffer<double> own_dot_;
};

}  // namespace wavelane::hpcg
