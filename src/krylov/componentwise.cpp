#include "krylov/componentwise.hpp"

#include <algorithm>
#include <cmath>

namespace wavelane::krylov {
namespace {

/// A preconditioner in float shows no correction that is this far below its largest.
constexpr double range_of_corrections = 1e-25;
/// A solid or a flow has values that vanish on each plane of symmetry, and are no field. On a mesh
/// of 16 cells a side, two such planes have 6 % of the unknowns.
constexpr double most_share_of_planes = 0.1;
/// Chance exceeds so many standard deviations once in a thousand times.
constexpr double telling_deviations = 3;
/// The error of such a field is not known, so each pass aims this much lower until it passes.
constexpr double shortfall_of_cancelled = 300;

/// Whether more values are too small than chance explains, and over `least`. Those that cancel by
/// chance are spread evenly, so about as many narrowly pass as fail.
bool shows_field(const kernels::CancelledValues& values, double least) {
    return values.too_small - values.narrow >
           std::max(least, telling_deviations * std::sqrt(values.too_small + values.narrow));
}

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
                                   .allowance = allowance},
                                  of_x.field_weights.of_fields);
    const auto rows = static_cast<double>(equations.total_rows());
    const double on_planes = prepared.symmetric_as_given ? most_share_of_planes * rows : 0;
    const bool only_cancelled =
        sums.error <= allowance &&
        (shows_field(sums.by_rhs, 0) || shows_field(sums.by_neighbours, on_planes));
    return {only_cancelled ? shortfall_of_cancelled * allowance : sums.error,
            sums.all_errors / rows, gain, only_cancelled};
}

}  // namespace wavelane::krylov
