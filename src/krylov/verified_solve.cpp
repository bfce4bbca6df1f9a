#include "krylov/verified_solve.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/system_matrix.hpp"
#include "wavelane/error.hpp"

namespace wavelane::krylov {
namespace {

/// A residual near rounding is mostly noise. A pass must go this far below it to be sure to reach
/// the part that stands for the error.
constexpr double through_the_noise = 1e-8;
/// A pass that goes this far has taken most of the step to the solution.
constexpr double telling_step = 1e-3;
/// A plain pass, which costs less than a deep one, makes up for an error this far above its bound.
constexpr double largest_plain_shortfall = 1e3;
/// A probe needs about as many iterations as a solve from zero, whatever limit suits the caller's.
constexpr int least_probe_iterations = 2000;
/// The rounding of a few stiff rows cancels in up to two samples of three, so in all of these less
/// than once in a million times.
constexpr int samples_of_noise = 40;
/// Simulated rounding is pseudo-random, so it may be this much under its usual effect.
constexpr double margin_of_simulated_noise = 100;

}  // namespace

VerifiedSolve::VerifiedSolve(const Equations& equations, Tolerances tolerances,
                             RefinementLimits limits, const double* b, double* x, double* scratch)
    : Refinement(std::move(limits)),
      equations_(equations),
      device_(equations.context().device),
      residual_(equations, b, tolerances.relative, scratch),
      test_(tolerances.relative, rhs_is_zero() ? 0 : residual_.relative(tolerances.absolute)),
      x_(x) {
    const double largest =
        equations.context().reduce(equations.rows(), kernels::LargestMagnitude{{}, x});
    if (std::isinf(largest)) {
        throw InputError("the starting guess has a value that is not finite; fill it with zeros");
    }
    x_is_zero_ = largest == 0;
    if (!x_is_zero_ && !rhs_is_zero()) {
        equations.relax_fixed_rows(b, x);
        state_.norms = residual_.evaluate(x, scratch);
    }
    // The digits of a guess this bad would drown those of the answer.
    constexpr double hopeless = 1e10;
    if (x_is_zero_ || rhs_is_zero() || state_.norms.prepared.value > hopeless) {
        start_from_zero(scratch);
    }
    record(state_.norms.prepared.value);
}

void VerifiedSolve::start_from_zero(double* scratch) {
    if (!std::exchange(x_is_zero_, true)) {
        device_.zero(x_, equations_.rows());
    }
    state_ = {};
    if (rhs_is_zero()) {
        state_.norms = {.plain = {0}, .prepared = {0}, .reducible = 0};
        error_estimate_ = 0;
    } else if (equations_.preparation().weights != nullptr) {
        x_is_zero_ = false;
        equations_.relax_fixed_rows(residual_.rhs(), x_);
        state_.norms = residual_.evaluate(x_, scratch);
    }
}

void VerifiedSolve::load_residual(double* r) {
    if (std::exchange(loaded_, r) != r) {
        state_.norms = residual_.evaluate(x_is_zero_ ? nullptr : x_, r, compensate_);
    }
}

Correction VerifiedSolve::measure_correction(SolutionState& state, const double* r,
                                             const ErrorEstimator& estimator) const {
    const kernels::AnyVector values = estimator.method().precondition(r);
    const double largest =
        equations_.largest_change(values, state.norms.field_weights.of_fields) / residual_.scale();
    state.correction = largest == 0 ? 0 : largest / state.norms.largest_x;
    return {values, residual_.scale(), largest};
}

void VerifiedSolve::measure_errors(SolutionState& state, const double* x, const double* r,
                                   const ErrorEstimator& estimator) const {
    const Correction correction = measure_correction(state, r, estimator);
    const double allowed = test_.largest_error(state.norms);
    if (state.error(estimator.gain()) <= allowed &&
        (run_ == nullptr || !run_->small_fields.is_deep())) {
        state.componentwise = componentwise_error(equations_, residual_.rhs(), x, state.norms,
                                                  correction, estimator.gain(), allowed);
    }
}

void VerifiedSolve::try_correction(double* candidate, double unit, double* r,
                                   const ErrorEstimator& estimator, bool direct, bool deep) {
    equations_.correct(residual_.rhs(), x_, unit * residual_.scale(), candidate);
    SolutionState next{residual_.evaluate(candidate, r, compensate_)};
    bool better = next.norms.reducible < state_.norms.reducible;
    if (direct || test_.residuals_settle(next.norms)) {
        measure_errors(next, candidate, r, estimator);
        // Under the noise of a residual, only the correction tells which x is nearer. One as large
        // as this shows an x that a singular matrix has blown up.
        constexpr double meaningless = 0.1;
        const double to_beat = deep ? HUGE_VAL : state_.correction.value_or(HUGE_VAL);
        better |= *next.correction < std::min(meaningless, to_beat);
    }
    loaded_ = better ? r : nullptr;
    if (better) {
        device_.launch(equations_.rows(), kernels::Convert<double>{candidate, x_});
        x_is_zero_ = false;
        state_ = next;
    }
}

double VerifiedSolve::begin_pass(double* r) {
    loaded_ = nullptr;
    load_residual(r);
    return residual_.scaled_rhs_norm();
}

void VerifiedSolve::end_pass(const std::vector<double>& estimates, double* correction,
                             double* scratch, const ErrorEstimator& estimator) {
    std::for_each(estimates.begin(), estimates.end() - 1, [this](double left) { record(left); });
    try_correction(correction, 1, scratch, estimator, false);
    note(state_.norms.prepared.value);
}

Ending VerifiedSolve::run(ErrorEstimator& estimator, const MethodLimits& method_limits) {
    if (rhs_is_zero()) {
        return Ending::converged;
    }
    KrylovMethod& method = estimator.method();
    loaded_ = nullptr;
    // An x can fit the rounding of plain sums, which hides its error if the matrix is
    // ill-conditioned.
    compensate_ |= estimator.fears_rounding();
    Run run{method,
            estimator,
            method_limits,
            {method_limits, norms().reducible},
            {equations_, residual_, estimator, limits().deadline, x_}};
    run_ = &run;
    const Ending ending = refine();
    run_ = nullptr;
    small_values_ = run.small_fields.small_values();

    if (!state_.correction && estimator.vouches()) {
        load_residual(method.residual());
        measure_correction(state_, method.residual(), estimator);
    }
    // Short of a solution, the distance to the nearest of many says nothing of x.
    const bool known =
        (estimator.vouches() && (ending == Ending::converged || !estimator.found_singular())) ||
        (ending == Ending::converged && state_.correction && norms().reducible == 0);
    const double error = known ? std::max({state_.error(estimator.gain()), noise_,
                                           std::min(run.small_fields.error(), 1.0)})
                               : 1;
    error_estimate_ = std::isfinite(error) ? error : 1;
    return ending;
}

std::optional<Ending> VerifiedSolve::judge() {
    if (test_.is_enough(norms())) {
        return Ending::converged;
    }
    if (test_.residuals_settle(norms())) {
        if (const std::optional<Ending> ending = judge_error()) {
            return ending;
        }
    }
    // With scaled rows, a slight inconsistency may show in the plain residual alone.
    constexpr double mostly = 10;
    if (test_.only_unreachable_left(norms()) ||
        (failure() == Ending::stagnated && norms().unreachable > mostly * norms().reducible)) {
        return Ending::inconsistent;
    }
    return std::nullopt;
}

double VerifiedSolve::measure_noise() {
    if (equations_.compensates()) {
        return 0;
    }
    double* r = run_->method.residual();
    loaded_ = nullptr;
    const auto error_of = [&](const ResidualNorms& norms) {
        SolutionState sample{norms};
        measure_correction(sample, r, run_->estimator);
        return sample.error(run_->estimator.gain());
    };
    const double allowed = test_.largest_error(norms());
    residual_.simulate_rounding(x_, r);
    const bool in_doubt = margin_of_simulated_noise * error_of(norms()) > allowed;
    for (int sample = 0; in_doubt && sample < samples_of_noise && noise_ <= allowed; ++sample) {
        noise_ = std::max(noise_, error_of(residual_.evaluate(x_, r, true)));
    }
    return noise_;
}

std::optional<Ending> VerifiedSolve::judge_error() {
    Run& run = *run_;
    ErrorEstimator& estimator = run.estimator;
    if (!state_.correction) {
        load_residual(run.method.residual());
        measure_errors(state_, x_, run.method.residual(), estimator);
    }
    const bool exact = norms().reducible == 0;
    if (!exact && !estimator.vouches()) {
        loaded_ = nullptr;
        const int allowed = std::max(limits().max_iterations, least_probe_iterations);
        if (const std::optional<Ending> ending = estimator.probe(run.limits, allowed)) {
            return ending;
        }
        if (estimator.fears_rounding() && !std::exchange(compensate_, true)) {
            // The probe has found a large gain after all, so x is judged again with better sums.
            state_.correction.reset();
            load_residual(run.method.residual());
            return judge();
        }
    }
    const double error = state_.error(estimator.gain());
    // A singular matrix leaves the size of x free, and the rounding with it.
    const bool excused =
        !estimator.found_singular() && (run.idle_passes > 0 || test_.out_of_reach(norms()));
    if (error <= test_.largest_error(norms()) && (test_.residuals_meet(norms()) || excused) &&
        (exact || !(estimator.awaits_step() || run.awaits_confirmation())) &&
        measure_noise() <= test_.largest_error(norms())) {
        const bool telling = norms().reducible > norms().prepared.floor();
        estimator.error_per_residual = telling ? error / norms().reducible : 0;
        if (error_for_plain_pass() > 0) {
            return std::nullopt;
        }
        return judge_small_fields(error);
    }
    if (run.idle_passes > 1) {
        return Ending::at_rounding_level;
    }
    // An error that outlasts a further pass may lie under the noise of plain sums.
    compensate_ |= std::exchange(run.fell_short, true) || norms().compensated;
    loaded_ = norms().compensated == compensate_ ? loaded_ : nullptr;
    if (failure() == Ending::stagnated && run.idle_passes > 0) {
        forgive_failure();
    }
    return std::nullopt;
}

double VerifiedSolve::error_for_plain_pass() const {
    const double error = state_.componentwise.error / componentwise_allowance;
    const double shortfall = error / test_.largest_error(norms());
    const bool can_go_on = run_->idle_passes == 0 && !failure() &&
                           norms().reducible > largest_plain_shortfall * norms().prepared.floor();
    return can_go_on && shortfall > 1 && shortfall < largest_plain_shortfall ? error : 0;
}

std::optional<Ending> VerifiedSolve::judge_small_fields(double error) {
    using Verdict = SmallFields::Verdict;
    const Verdict verdict = run_->small_fields.judge(state_, error, test_.largest_error(norms()));
    loaded_ = nullptr;
    if (verdict == Verdict::right || verdict == Verdict::stuck) {
        return verdict == Verdict::right ? Ending::converged : Ending::at_rounding_level;
    }
    compensate_ = true;
    if (failure() == Ending::stagnated) {
        forgive_failure();
    }
    if (verdict == Verdict::flushed) {
        state_ = {};
        load_residual(run_->method.residual());
        return judge();
    }
    return std::nullopt;
}

double VerifiedSolve::reduction_of_pass() const {
    const Run& run = *run_;
    const ErrorEstimator& estimator = run.estimator;
    const bool settled = test_.residuals_settle(norms());
    const double error = settled ? std::max(state_.error(estimator.gain()), error_for_plain_pass())
                                 : estimator.error_per_residual * norms().reducible;
    double reduction =
        std::min(test_.reduction(norms(), error), iterations() > 0 || settled ? 0.5 : 1);
    if (run.idle_passes > 0 || (settled && estimator.awaits_step())) {
        reduction = std::min(reduction, run.idle_passes > 0 ? through_the_noise : telling_step);
    }
    if (settled && run.awaits_confirmation()) {
        reduction = std::min(reduction, estimator.confirming_reduction());
    }
    return reduction;
}

Refinement::Step VerifiedSolve::take_deep_pass(int max_iterations) {
    Run& run = *run_;
    KrylovMethod& method = run.method;
    const SmallFields::Boosted residual = run.small_fields.begin_pass();
    const double boost = residual.factor;
    const double start = residual.norm;
    if (start == 0) {
        return {0, norms().prepared.value};
    }
    const double reduction = run.small_fields.reduction();
    // The residual of x as a whole no longer falls, so the watch follows this pass alone.
    ConvergenceWatch watch(run.limits, start);
    watch.aim_at(reduction * start);
    double last = method.is_direct() ? 0 : start;
    const PassResult pass = method.run(
        {start, start * reduction, max_iterations, [&](double left) {
             last = left;
             note(std::hypot(left / boost / residual_.scaled_rhs_norm(), norms().unreachable));
             return watch.go_on(left);
         }});
    loaded_ = nullptr;
    const bool gained = last < ConvergenceWatch::least_gain(pass) * start;
    run.small_fields.end_pass(gained && pass.stop == kernels::Stop::running && !pass.interrupted);
    if (pass.iterations > 0) {
        try_correction(method.correction(), boost, method.residual(), run.estimator,
                       method.is_direct(), gained);
    }
    const bool ran_out = pass.iterations >= max_iterations && !pass.interrupted;
    return {pass.iterations, norms().prepared.value,
            ran_out ? std::nullopt : watch.failure(pass, gained)};
}

Refinement::Step VerifiedSolve::take_pass(int max_iterations) {
    Run& run = *run_;
    if (run.small_fields.awaits_pass()) {
        return take_deep_pass(max_iterations);
    }
    KrylovMethod& method = run.method;
    ErrorEstimator& estimator = run.estimator;
    double* r = method.residual();
    load_residual(r);
    const double start = norms().reducible;
    if (start == 0) {
        ++run.idle_passes;
        return {.failure = Ending::stagnated};
    }
    run.records.improve(state_, 1);
    const int done = iterations();
    const bool settled = test_.residuals_settle(norms());
    const double reduction = reduction_of_pass();

    // A power of two keeps a small residual, and its square, within the range of float.
    const double boost = x_is_zero_ ? 1 : linalg::unit_scale(start);
    if (boost != 1) {
        device_.reduce(equations_.rows(), kernels::ScaleAndShift{{}, r, boost, 0, r});
    }
    loaded_ = nullptr;
    const bool is_first = done == 0 && !settled;
    const std::vector<double> correction =
        estimator.watches_steps() ? estimator.size_up(method.precondition(r), norms(), is_first)
                                  : std::vector<double>();
    const double unit = boost * residual_.scaled_rhs_norm();
    run.watch.aim_at(reduction * start);
    const PassResult pass =
        method.run({unit * start, unit * start * reduction, max_iterations, [&](double left) {
                        note(std::hypot(left / unit, norms().unreachable));
                        return run.watch.go_on(left / unit);
                    }});

    if (pass.iterations > 0) {
        estimator.observe(method, pass);
        if (!correction.empty()) {
            estimator.observe_step(estimator.size_up(method.correction(), norms(), is_first),
                                   correction);
        }
        compensate_ |= estimator.fears_rounding();
        double shown = HUGE_VAL;
        // The step from a residual with rounding in it may be small by chance.
        if (settled && norms().compensated && equations_.compensates() && method.is_lanczos() &&
            pass.stop == kernels::Stop::reached) {
            shown = (estimator.largest_step(norms()) +
                     estimator.gain() * estimator.largest_correction(r, norms())) /
                    boost / residual_.scale() / norms().largest_x;
        }
        try_correction(method.correction(), boost, r, estimator, method.is_direct());
        state_.shown_error = std::min(state_.shown_error, shown);
    }
    const bool gained = run.records.improve(state_, ConvergenceWatch::least_gain(pass));
    run.confirmed |= settled && pass.stop != kernels::Stop::running;
    run.idle_passes += gained ? 0 : 1;
    const bool ran_out = pass.iterations >= max_iterations && !pass.interrupted;
    const Step step{pass.iterations, norms().prepared.value,
                    ran_out ? std::nullopt : run.watch.failure(pass, gained)};
    if (pass.stop == kernels::Stop::reached) {
        run.watch.restart_from(norms().reducible);
    }
    return step;
}

}  // namespace wavelane::krylov
