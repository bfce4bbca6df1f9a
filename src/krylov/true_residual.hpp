#pragma once

#include "krylov/equations.hpp"

namespace wavelane::krylov {

/// A residual's norm, relative to that of its right-hand side.
struct RelativeNorm {
    double value = 1;
    double rounding = 0;  ///< What rounding, of x and in the sums, may change.

    /// What a method can get down to is a few times the rounding.
    [[nodiscard]] double floor() const { return 4 * rounding; }
};

struct ResidualNorms {
    RelativeNorm plain;  ///< Of b − A x. Where rounding matters, the larger of two evaluations.
    RelativeNorm prepared;   ///< Of the prepared system.
    double reducible = 1;    ///< The part of the latter that a method works on.
    double unreachable = 0;  ///< The rest, which lies outside the matrix's range.
    double largest_x = 0;
    linalg::Fields::Weights field_weights;  ///< It has none for a single field.
    bool compensated = false;
};

/// Residuals of one right-hand side, from the caller's matrix in double. They are scaled by a
/// power of two, so that their squares neither overflow nor vanish.
class TrueResidual {
public:
    /// `b` is on the device, and so is the vector `scratch`. Throws InputError unless b is finite.
    TrueResidual(const Equations& equations, const double* b, double tolerance, double* scratch);

    [[nodiscard]] const double* rhs() const { return b_; }
    [[nodiscard]] bool rhs_is_zero() const { return plain_.norm == 0; }
    /// A plain residual's norm, relative to that of b.
    [[nodiscard]] double relative(double norm) const { return norm * plain_.scale / plain_.norm; }
    /// The factor that `evaluate` multiplies by, and the prepared right-hand side's norm with it.
    [[nodiscard]] double scale() const { return prepared_.scale; }
    [[nodiscard]] double scaled_rhs_norm() const { return prepared_.norm; }

    /// Sets r to the prepared system's residual, less its unreachable part. A null x stands for
    /// zero, if the system has no weights. Sums are compensated where rounding could decide the
    /// verdict, or if that is asked for.
    ResidualNorms evaluate(const double* x, double* r, bool compensate = false) const;
    /// Sets r likewise, with compensated sums, and takes no norms.
    void load_compensated(const double* x, double* r) const;
    /// Likewise for a residual that is nothing but rounding; see Equations.
    void simulate_rounding(const double* x, double* r) const;

private:
    struct Reference {
        double scale = 1;
        double norm = 0;

        [[nodiscard]] double relative(double squares) const;
        [[nodiscard]] RelativeNorm relative(double squares, double terms) const;
    };

    [[nodiscard]] Reference measure(const double* vector, double* scratch) const;
    [[nodiscard]] kernels::ResidualTarget target(double* r) const;
    void remove_unreachable(double* r) const;

    const Equations& equations_;
    const double* b_;
    double tolerance_;
    Reference plain_;
    Reference prepared_;
};

}  // namespace wavelane::krylov
