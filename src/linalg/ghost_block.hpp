#pragma once

#include <memory>

#include "linalg/index_map.hpp"

namespace wavelane::linalg {

/// The entries of a rank's rows that lie in other ranks' columns, and the halo that they need.
class GhostBlock {
public:
    /// Collective. The entries have global columns. Null for a lone process.
    static std::unique_ptr<GhostBlock> of(const Context& context, const comm::Ownership& columns,
                                          std::vector<Entry> entries);
    /// The same for entries that are in the order of their rows, and have local columns.
    static std::unique_ptr<GhostBlock> of(device::Executor& device, const IndexMap& map,
                                          const std::vector<Entry>& entries);

    /// A row's entries follow each other, and the first ghost is the column `first_ghost`.
    GhostBlock(const Context& context, comm::HaloPattern pattern, const std::vector<Entry>& entries,
               Index first_ghost = 0);

    /// Fetches the ghosts of `width` interleaved vectors. Kernels that are launched before `finish`
    /// overlap the messages, and may write x.
    template <class T>
    void start(const T* x, int width = 1) {
        if (ghosts_.size() < Offset{pattern_.ghosts} * width) {
            ghosts_ = {context_.device, Offset{pattern_.ghosts} * width};
        }
        halo_.start(x, reinterpret_cast<T*>(ghosts_.data()), width);
    }
    void finish() { halo_.finish(); }

    /// Adds the product with the ghosts that were last fetched to the target.
    template <class T>
    void add(const kernels::GhostTarget<T>& target, int width = 1, double* dot = nullptr) const {
        if (rows_.size() > 0) {
            context_.device.launch(
                static_cast<Index>(rows_.size() * width),
                kernels::AddGhostProducts<T>{
                    rows_.data(), offsets_.data(), columns_.data(), values_.data(), nonzeros(),
                    reinterpret_cast<const T*>(ghosts_.data()), width, target, own_dot_.data(),
                    dot != nullptr ? dot : context_.device.ignored_result()});
        }
    }

    /// Fetches the ghosts of x while `multiply_own(dot)` launches the product with the rank's own
    /// columns, and then adds their part to the target and to `dot`, which may be null.
    template <class T, class Multiply>
    void multiply(const T* x, int width, const kernels::GhostTarget<T>& target, double* dot,
                  const Multiply& multiply_own) {
        start(x, width);
        multiply_own(rows_.size() > 0 ? own_dot_.data() : dot);
        finish();
        add(target, width, dot);
    }

    /// The ghosts' part alone.
    template <class T>
    void add_product(const T* x, const kernels::GhostTarget<T>& target) {
        multiply(x, 1, target, nullptr, [](double* /*dot*/) {});
    }

    /// Collective. The ghost block of the transpose of a matrix of which this rank has `rows`.
    [[nodiscard]] std::unique_ptr<GhostBlock> transposed(Index rows) const;

    [[nodiscard]] Offset nonzeros() const { return values_.size(); }
    [[nodiscard]] Offset bytes() const {
        return rows_.bytes() + offsets_.bytes() + columns_.bytes() + values_.bytes();
    }

private:
    Context context_;
    comm::HaloPattern pattern_;
    comm::Halo halo_;
    Buffer<Index> rows_;
    Buffer<Offset> offsets_;
    Buffer<Index> columns_;
    Buffer<double> values_;
    Buffer<double> ghosts_;
    Buffer<double> own_dot_;
};

}  // namespace wavelane::linalg
