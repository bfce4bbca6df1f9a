#include "krylov/true_residual.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "linalg/system_matrix.hpp"
#include "wavelane/error.hpp"

namespace wavelane::krylov {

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

TrueResidual::TrueResidual(const Equations& equations, const double* b, double tolerance,
                           double* scratch)
    : equations_(equations), b_(b), tolerance_(tolerance), plain_(measure(b, scratch)) {
    if (equations.preparation().weights == nullptr) {
        prepared_ = plain_;
        return;
    }
    // The prepared right-hand side is what is left once the fixed values are in place.
    const auto x = linalg::Buffer<double>::zeros(equations.context().device, equations.rows());
    equations.relax_fixed_rows(b, x.data());
    static_cast<void>(equations.residual(target(scratch), x.data(), false));
    prepared_ = measure(scratch, scratch);
}

TrueResidual::Reference TrueResidual::measure(const double* vector, double* scratch) const {
    const Index rows = equations_.rows();
    const double largest = equations_.context().reduce(rows, kernels::LargestMagnitude{{}, vector});
    if (std::isinf(largest)) {
        throw InputError(vector == b_ ? "the right-hand side has a value that is not finite"
                                      : "the solution overflows; scale the right-hand side down");
    }
    const double scale = linalg::unit_scale(largest);
    return {scale, std::sqrt(equations_.context().reduce(
                       rows, kernels::ScaleAndShift{{}, vector, scale, 0, scratch}))};
}

kernels::ResidualTarget TrueResidual::target(double* r) const {
    return {b_, plain_.scale, prepared_.scale, equations_.preparation().weights, r};
}

ResidualNorms TrueResidual::evaluate(const double* x, double* r, bool compensate) const {
    const Index rows = equations_.rows();
    ResidualNorms norms;
    if (x == nullptr) {
        equations_.context().device.reduce(rows,
                                           kernels::ScaleAndShift{{}, b_, prepared_.scale, 0, r});
    } else {
        const auto take = [&](const kernels::ResidualSums& sums) {
            norms.plain = plain_.relative(sums.plain, sums.plain_terms);
            norms.prepared = prepared_.relative(sums.prepared, sums.prepared_terms);
            norms.largest_x = sums.largest_x;
        };
        take(equations_.residual(target(r), x, false));
        const RelativeNorm first = norms.plain;
        norms.compensated = compensate || std::fabs(first.value - tolerance_) < first.floor() ||
                            norms.prepared.value < norms.prepared.floor();
        if (norms.compensated) {
            take(equations_.residual(target(r), x, true));
            // A caller who checks the residual in plain double must come to the same verdict.
            norms.plain.value = std::max(norms.plain.value, first.value);
        }
        if (const Preparation prepared = equations_.preparation(); prepared.fields != nullptr) {
            norms.field_weights =
                prepared.fields->weights_for(x, tolerance_, prepared.is_transposed);
        }
    }
    norms.reducible = norms.prepared.value;
    if (const linalg::Nullspace* nullspace = equations_.preparation().left_nullspace) {
        const linalg::Nullspace::Squares squares = nullspace->remove_from(r);
        norms.reducible = prepared_.relative(squares.left);
        norms.unreachable = prepared_.relative(squares.removed);
    }
    return norms;
}

void TrueResidual::load_compensated(const double* x, double* r) const {
    static_cast<void>(equations_.residual(target(r), x, true));
    remove_unreachable(r);
}

void TrueResidual::simulate_rounding(const double* x, double* r) const {
    equations_.simulate_rounding(target(r), x);
    remove_unreachable(r);
}

void TrueResidual::remove_unreachable(double* r) const {
    if (const linalg::Nullspace* nullspace = equations_.preparation().left_nullspace) {
        nullspace->remove_from(r);
    }
}

}  // namespace wavelane::krylov
