#include "krylov/componentwise.hpp"

#include <algorithm>
#include <cmath>

namespace wavelane::krylov {
namespace {

/// A preconditioner in float shows no correction that is this far below its largest.
constexpr double range_of_corrections = 1e-25;
/// So many values that cancel are a field, as one of 64 species is.
constexpr double least_cancelled_share = 0.01;
/// Chance exceeds so many standard deviations once in a thousand times.
constexpr double telling_deviations = 3;
/// The error of such a field is not known, so each pass aims this much lower until it passes.
constexpr double shortfall_of_cancelled = 300;

}  // namespace

double least_size(const ResidualNorms& of_x) {
    constexpr double least_beside_one = 1e-290;
    return least_beside_one * std::max(1.0, of_x.largest_x);
}

ComponentwiseError componentwise_error(const Equations& equations, const double* b, const double* x,
                                       const ResidualNorms& of_x, const Correction& correction,
                                       double gain, double allowed) {
    const Preparation prepared = equations.preparation();
    // A named field that is all zero may lie beyond values that are too small to have counted.
    if (prepared.has_named_fields && !of_x.field_weights.has_zero_field) {
        return {.gain = gain};
    }
    const double allowance = componentwise_allowance * allowed;
    const kernels::ComponentwiseSums sums =
        equations.test_components({.b = b,
                                   .x = x,
                                   .correction = correction.values,
                                   .units = prepared.units,
                                   .factor = gain * std::fabs(prepared.scale) / correction.unit,
                                   .least_error = gain * range_of_corrections * correction.largest,
                                   .least_size = least_size(of_x),
                                   .allowance = allowance,
                                   .symmetric = prepared.symmetric},
                                  of_x.field_weights.of_fields);
    const auto rows = static_cast<double>(equations.total_rows());
    // Values that cancel by chance are spread evenly, so about as many narrowly pass as fail.
    const bool has_cancelled_field =
        sums.too_small - sums.narrow >
        std::max(least_cancelled_share * rows,
                 telling_deviations * std::sqrt(sums.too_small + sums.narrow));
    return {std::max(sums.error, has_cancelled_field ? shortfall_of_cancelled * allowance : 0),
            sums.relative_errors / rows, gain};
}

}  // namespace wavelane::krylov
