#pragma once

#include "krylov/true_residual.hpp"

namespace wavelane::krylov {

/// An unknown beside its own size may have this many times the error that is allowed beside the
/// largest. At the default tolerance, that is 3e-6: a margin under the 1e-5 that each field is to
/// be right to.
inline constexpr double componentwise_allowance = 3;

/// The correction M⁻¹r of an x, in the prepared system's units.
struct Correction {
    kernels::AnyVector values;
    double unit;     ///< What the residual was multiplied by.
    double largest;  ///< In the units of x, with the fields' weights.
};

/// The estimated error of an x's worst unknown, over that unknown's own size.
struct ComponentwiseError {
    double error = 0;  ///< It is exact only if it is too large.
    /// The mean over all unknowns. A field's error is seldom above that divided by its share of
    /// them.
    double mean = 0;
    double gain = 0;  ///< That it was estimated with.
    /// Whether it is too large only for values that are the small difference of their terms.
    bool only_cancelled = false;
};

/// Below this, the errors of x's values are subnormal numbers, or their residuals are.
[[nodiscard]] double least_size(const ResidualNorms& of_x);

/// Collective. `allowed` is the error that is allowed beside the largest value. Fields that the
/// caller has named need no such test, and get an error of zero.
[[nodiscard]] ComponentwiseError componentwise_error(const Equations& equations, const double* b,
                                                     const double* x, const ResidualNorms& of_x,
                                                     const Correction& correction, double gain,
                                                     double allowed);

}  // namespace wavelane::krylov
