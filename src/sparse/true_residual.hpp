#pragma once

#include "sparse/system_matrix.hpp"

namespace wavelane::sparse {

/// Norms relative to ‖b‖.
struct ResidualNorms {
    double whole = 1;      ///< Of b − A x. Where rounding matters, the larger of two evaluations.
    double reducible = 1;  ///< Of the vector that the next pass works on.
    double rounding = 0;   ///< What rounding, of x and in the sums, may change.
};

/// Residuals of one right-hand side, from the caller's matrix in double. They are scaled by a
/// power of two, so that their squares neither overflow nor vanish.
class TrueResidual {
public:
    /// `b` is on the device, and so is the vector `scratch`. Throws InputError unless b is finite.
    TrueResidual(const Context& context, const SystemMatrix& matrix, const double* b,
                 double tolerance, double* scratch);

    [[nodiscard]] double scale() const { return scale_; }
    [[nodiscard]] double scaled_rhs_norm() const { return rhs_norm_; }
    /// The part of b that is known to lie outside the matrix's range, relative to ‖b‖.
    [[nodiscard]] double unreachable() const { return unreachable_; }

    /// Sets r = scale × (b − A x), less its unreachable part. A null x stands for zero.
    ResidualNorms evaluate(const double* x, double* r) const;

private:
    [[nodiscard]] double mean(const double* vector) const;
    [[nodiscard]] double relative(double squares) const;

    Context context_;
    const SystemMatrix& matrix_;
    const double* b_;
    double tolerance_;
    double scale_ = 1;
    double rhs_norm_ = 0;
    double unreachable_ = 0;
};

}  // namespace wavelane::sparse
