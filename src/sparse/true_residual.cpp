#include "sparse/true_residual.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "sparse/ghost_values.hpp"
#include "wavelane/error.hpp"

namespace wavelane::sparse {

double TrueResidual::Reference::relative(double squares) const {
    if (squares == 0) {
        return 0;
    }
    return std::isnan(squares) ? HUGE_VAL : std::sqrt(squares) / norm;
}

RelativeNorm TrueResidual::Reference::relative(double squares, double terms) const {
    const double rounding = std::numeric_limits<double>::epsilon() / 2 * relative(terms);
    // An x that overflows excuses nothing.
    return {relative(squares), std::isfinite(rounding) ? rounding : 0};
}

TrueResidual::TrueResidual(const Context& context, const PreparedSystem& system, const double* b,
                           double tolerance, double* scratch)
    : context_(context),
      system_(system),
      b_(b),
      tolerance_(tolerance),
      plain_(measure(b, scratch)) {
    if (system.weights() == nullptr) {
        prepared_ = plain_;
        return;
    }
    // The prepared right-hand side is what is left once the fixed values are in place.
    const auto x = Buffer<double>::zeros(context.device, system.given().rows());
    system.relax_fixed_rows(b, x.data());
    const WithGhosts fixed(context.device, system.given().sharing(), x.data());
    context.device.reduce(system.given().rows(),
                          kernels::TrueResidual{rows_of(fixed.data(), scratch)});
    prepared_ = measure(scratch, scratch);
}

TrueResidual::Reference TrueResidual::measure(const double* vector, double* scratch) const {
    const Index rows = system_.given().rows();
    const double largest = context_.reduce(rows, kernels::LargestMagnitude{{}, vector});
    if (std::isinf(largest)) {
        throw InputError(vector == b_ ? "the right-hand side has a value that is not finite"
                                      : "the solution overflows; scale the right-hand side down");
    }
    const double scale = unit_scale(largest);
    return {scale, std::sqrt(context_.reduce(rows, kernels::Shift{{}, vector, scale, 0, scratch}))};
}

kernels::ResidualOfRows TrueResidual::rows_of(const double* x, double* r) const {
    return {system_.given().scaled(), b_, x, plain_.scale, prepared_.scale, system_.weights(), r};
}

ResidualNorms TrueResidual::evaluate(const double* x, double* r, bool compensate) const {
    const Index rows = system_.given().rows();
    ResidualNorms norms;
    if (x == nullptr) {
        context_.device.reduce(rows, kernels::Shift{{}, b_, prepared_.scale, 0, r});
    } else {
        const WithGhosts whole(context_.device, system_.given().sharing(), x);
        const auto take = [&](const kernels::ResidualSums& sums) {
            norms.plain = plain_.relative(sums.plain, sums.plain_terms);
            norms.prepared = prepared_.relative(sums.prepared, sums.prepared_terms);
            norms.largest_x = sums.largest_x;
        };
        take(context_.reduce(rows, kernels::TrueResidual{rows_of(whole.data(), r)}));
        const RelativeNorm first = norms.plain;
        norms.compensated = compensate || std::fabs(first.value - tolerance_) < first.floor() ||
                            norms.prepared.value < norms.prepared.floor();
        if (norms.compensated) {
            take(context_.reduce(rows, kernels::CompensatedResidual{rows_of(whole.data(), r)}));
            // A caller who checks the residual in plain double must come to the same verdict.
            norms.plain.value = std::max(norms.plain.value, first.value);
        }
    }
    norms.reducible = norms.prepared.value;
    if (const FloatingParts* parts = system_.floating_parts()) {
        const FloatingParts::Squares squares = parts->remove_means(r);
        norms.reducible = prepared_.relative(squares.left);
        norms.unreachable = prepared_.relative(squares.removed);
    }
    return norms;
}

}  // namespace wavelane::sparse
