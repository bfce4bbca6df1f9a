#pragma once

#include <memory>

#include "kernels/sparse/csr.hpp"
#include "sparse/operator.hpp"

namespace wavelane::multigrid {

/// A level with at most so many rows is inverted densely, and coarsening ends there.
inline constexpr Index dense_rows = 128;

/// A direct solve on the last level, which may be singular.
template <class T>
class CoarseSolver {
public:
    /// The matrix is on the builder of one process.
    static std::unique_ptr<CoarseSolver> dense(const sparse::Context& context,
                                               const kernels::Csr& matrix, bool symmetric);
    /// Collective. Null if factoring would take more than `flop_budget`.
    static std::unique_ptr<CoarseSolver> factored(const sparse::Context& context,
                                                  const kernels::Csr& matrix,
                                                  const sparse::Sharing& sharing,
                                                  double flop_budget);

    CoarseSolver(const sparse::Context& context, Index rows) : context_(context), rows_(rows) {}

    /// Only a dense inverse takes several interleaved vectors.
    void solve(const T* b, T* x, int width);
    [[nodiscard]] const double* dense_inverse() const { return dense_inverse_.data(); }
    [[nodiscard]] Offset bytes() const { return bytes_; }
    /// Whether a pivot vanished, so that this leaves a mode unsolved.
    [[nodiscard]] bool mended() const { return mended_; }

private:
    sparse::Context context_;
    Index rows_;
    Offset bytes_ = 0;
    bool mended_ = false;
    device::Buffer<double> dense_inverse_;
    std::unique_ptr<sparse::Operator> sparse_inverse_;
    device::Buffer<double> widened_;  ///< b in double, then a place for the unused dot product.
};

}  // namespace wavelane::multigrid
