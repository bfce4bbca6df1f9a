#pragma once

#include <functional>
#include <memory>

#include "linalg/operand.hpp"

namespace wavelane::precond {

using linalg::Buffer;
using linalg::Context;
using linalg::Operator;

/// A level's matrix in precision T, with what most smoothers need of it.
template <class T>
struct SmoothedMatrix {
    std::shared_ptr<const linalg::Matrix<T>> matrix;
    std::shared_ptr<Buffer<T>> inverse_diagonal;  ///< Zero where the diagonal is.

    [[nodiscard]] SmoothedMatrix transposed() const {
        return {matrix->transposed(), inverse_diagonal};
    }
};

/// What a smoother works on: `width` interleaved vectors of each kind. It may swap `x` and `spare`.
template <class T>
struct Iterate {
    const T* b;
    T* x;
    T* spare;
    int width = 1;
};

/// Damps the rough part of the error of A x = b. All calls are collective.
template <class T>
class Smoother {
public:
    virtual ~Smoother() = default;

    /// The ω of a first step from zero, x = ω D⁻¹b. That needs no product, so the kernel that makes
    /// b takes it too. It is 0 for a smoother of another kind, which then starts from x = 0.
    [[nodiscard]] virtual double first_weight() const { return 0; }
    /// Smooths an x that is this first step.
    virtual void finish_from_zero(Iterate<T>& iterate) { smooth(iterate, nullptr); }
    /// Smooths any x. Returns whether it has left this rank's b·x in `dot`, which may be null.
    virtual bool smooth(Iterate<T>& iterate, double* dot) = 0;

    /// The smoother of the transposed matrix that is this one's transpose, or null.
    [[nodiscard]] virtual std::unique_ptr<Smoother> transposed() const = 0;
    /// As in Operator.
    [[nodiscard]] virtual bool recordable() const { return true; }
    /// Whether it has no data but its SmoothedMatrix. It then follows new values of that, and takes
    /// batches of vectors.
    [[nodiscard]] virtual bool is_polynomial() const { return false; }
    [[nodiscard]] virtual Offset bytes() const { return 0; }
};

/// What a smoother is set up from.
template <class T>
struct SmootherSource {
    SmoothedMatrix<T> level;
    linalg::DistributedRows rows;  ///< On the builder, and only for now.
    bool symmetric = false;
    double eigenvalue_bound = 0;  ///< Of D⁻¹A.
    int depth = 0;                ///< 0 on the finest level.
    int block_size = 1;           ///< The rows to a node.
};

template <class T>
using SmootherFactory = std::function<std::unique_ptr<Smoother<T>>(const SmootherSource<T>&)>;

}  // namespace wavelane::precond
