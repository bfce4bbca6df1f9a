#pragma once

#include "linalg/operator.hpp"
#include "workloads/electrode/share.hpp"

namespace wavelane::electrode {

/// A sparse approximate inverse of the Coulomb matrix, for charges that add up to zero. It stays a
/// valid preconditioner when the atoms move. Each rank has a share of its factor's rows.
class ApproximateInverse final : public linalg::FusedOperator {
public:
    ApproximateInverse(const Context& context, const Cell& cell);

    kernels::AnyVector apply_and_dot(const double* x, double* out, double* dot) override;

    /// The largest charge that these potentials call for.
    double largest_response(const Vector& potentials);
    /// The same for noise with a root mean square of 1.
    [[nodiscard]] double gain() const { return gain_; }

private:
    double* multiply(const double* x);

    Executor& device_;
    Index size_;
    OwnRows rows_;
    Buffer<Index> columns_;
    Buffer<float> values_;
    Buffer<Index> transposed_starts_;
    Buffer<Index> transposed_entries_;
    Buffer<double> stencil_shares_;

    Buffer<double> shares_;  ///< The response to a common potential, scaled to a total of 1.

    double gain_ = 0;
};

}  // namespace wavelane::electrode
