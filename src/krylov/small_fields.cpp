#include "krylov/small_fields.hpp"

#include <algorithm>
#include <cfloat>

#include "linalg/system_matrix.hpp"

namespace wavelane::krylov {
namespace {

/// Every method gets this far in one pass, with a preconditioner in float too.
constexpr double deepest_reduction = 1e-10;
/// The largest entry of an error falls only roughly in step with its residual.
constexpr double margin_of_deepening = 0.1;
/// A value within this of its estimated error may be nothing but error.
constexpr double margin_of_noise = 10;
/// A flush raises the error by about the gain, so it waits until that has fallen this far. A long
/// decay gains nothing by it, so each further one waits for twice as many digits.
constexpr double fall_between_flushes = 1e-4;
/// A pass that leaves more of the error is idle, and so many in a row end the solve.
constexpr double least_gain = 0.9;
constexpr int most_idle_passes = 3;
/// A function's sums round too, and the size of its terms is only sampled.
constexpr double rounding_of_function = 16;

}  // namespace

SmallFields::Boosted SmallFields::load_residual() const {
    const linalg::Context& context = equations_.context();
    const Preparation prepared = equations_.preparation();
    const Index rows = equations_.rows();
    double* r = estimator_.method().residual();
    residual_.load_compensated(x_, r);
    // The first pass works on all rows, and so finds the digits that lie under their rounding.
    if (is_deep()) {
        // Each pass rounds x anew, which must not bring back a row that was left out.
        const double rounding =
            DBL_EPSILON * (roundings_ + 1) * (equations_.compensates() ? 1 : rounding_of_function);
        const Buffer<double> terms = equations_.terms_of_rows(residual_.rhs(), x_);
        context.device.launch(rows, kernels::DropBelow{rounding * residual_.scale(),
                                                       prepared.weights, terms.data(), r});
        if (prepared.left_nullspace != nullptr) {
            prepared.left_nullspace->remove_from(r);
        }
    }
    const double factor =
        linalg::unit_scale(context.reduce(rows, kernels::LargestMagnitude{{}, r}));
    return {factor, std::sqrt(context.reduce(rows, kernels::ScaleAndShift{{}, r, factor, 0, r}))};
}

SmallFields::Boosted SmallFields::begin_pass() {
    const Boosted boosted = loaded_ ? *loaded_ : load_residual();
    awaits_pass_ = was_cut_short_ = false;
    ++roundings_;
    return boosted;
}

SmallFields::Errors SmallFields::estimate_errors(const ResidualNorms& norms, double allowed) {
    const Boosted boosted = loaded_.emplace(load_residual());
    if (boosted.norm == 0) {
        return {};
    }
    KrylovMethod& method = estimator_.method();
    const kernels::AnyVector values = method.precondition(method.residual());
    const double unit = residual_.scale() * boosted.factor;
    const double largest = equations_.largest_change(values, norms.field_weights.of_fields) / unit;
    return {estimator_.gain() * largest / norms.largest_x,
            componentwise_error(equations_, residual_.rhs(), x_, norms, {values, unit, largest},
                                estimator_.gain(), allowed)};
}

void SmallFields::flush(const ResidualNorms& norms, double error, double allowed) {
    const Buffer<double> weights =
        equations_.weights_of_unknowns(norms.field_weights.of_fields, equations_.rows());
    const double noise = margin_of_noise * error * norms.largest_x;
    equations_.context().device.launch(
        equations_.rows(),
        kernels::FlushSmallValues{weights.data(), equations_.preparation().units, noise, x_});
    const double negligible = margin_of_deepening * allowed * least_size(norms) / estimator_.gain();
    may_relax_ =
        may_relax_ &&
        equations_.relax_tail({residual_.rhs(), x_, weights.data(), noise, negligible}, deadline_);
    if (may_relax_) {
        roundings_ = std::max(roundings_, 2 * Tail::roundings);
    }
    equations_.relax_fixed_rows(residual_.rhs(), x_);
}

SmallFields::Verdict SmallFields::judge(const SolutionState& state, double error, double allowed) {
    const ResidualNorms& norms = state.norms;
    loaded_.reset();
    if (!is_deep()) {
        error_at_flush_ = error;
    }
    const bool is_measured = !is_deep() && state.componentwise.gain == estimator_.gain();
    const Errors errors =
        is_measured ? Errors{error, state.componentwise} : estimate_errors(norms, allowed);
    error = is_deep() ? std::min(error, errors.normwise) : error;
    const double share = norms.field_weights.least_share;
    const double worst =
        std::max(error / share, errors.componentwise.error / componentwise_allowance);
    if (worst <= allowed || error * norms.largest_x < allowed * least_size(norms)) {
        // What the rounding of the rows leaves is only known to be within the passes' aim.
        const double least = is_deep() ? margin_of_deepening * allowed : 0;
        error_of_smallest_ =
            std::clamp(std::max(error / share, errors.componentwise.mean), least, allowed);
        small_values_ = roundings_ > 1 ? SmallValues::costly : SmallValues::cheap;
        return Verdict::right;
    }
    error_of_smallest_ = worst;
    small_values_ = SmallValues::unresolved;
    const bool has_noise =
        margin_of_noise * std::max(error / share, errors.componentwise.error) > 1;
    // A field that is absent would be chased without end. From zero, its residual shows its size.
    if (has_noise && error < std::pow(fall_between_flushes, 1 << flushes_) * error_at_flush_) {
        flush(norms, error, allowed);
        ++flushes_;
        error_at_flush_ = error;
        lowest_error_ = HUGE_VAL;
        return Verdict::flushed;
    }
    // The largest entry of an error need not fall in each cycle of a restarted method.
    idle_passes_ = error < least_gain * lowest_error_ ? 0 : idle_passes_ + (was_cut_short_ ? 0 : 1);
    lowest_error_ = std::min(lowest_error_, error);
    if (idle_passes_ < most_idle_passes) {
        awaits_pass_ = true;
        reduction_ = has_noise ? deepest_reduction
                               : std::max(deepest_reduction, margin_of_deepening * allowed / worst);
        return Verdict::deeper;
    }
    // No x fits the rounding of a singular matrix's b. A field that all but vanishes has met the
    // test at the size that can be resolved.
    const ComponentwiseError& componentwise = errors.componentwise;
    if (estimator_.found_singular() && (componentwise.only_cancelled ||
                                        componentwise.error <= componentwise_allowance * allowed)) {
        error_of_smallest_ = 0;
        small_values_ = SmallValues::cheap;
        return Verdict::right;
    }
    return Verdict::stuck;
}

}  // namespace wavelane::krylov
