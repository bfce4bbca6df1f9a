#include "solver/fallback.hpp"

#include <algorithm>
#include <utility>

#include "direct/forecast.hpp"
#include "solver/cost_model.hpp"
#include "solver/coupled/coupled_plan.hpp"
#include "wavelane/error.hpp"

namespace wavelane::solver {
namespace {

using krylov::Ending;

/// Fewer right-hand sides are quicker one by one than in a batch of four.
constexpr int fewest_to_share = 3;
/// Iterations that may pass without a new lowest residual. Without a strong preconditioner, CG's
/// may stand still for a long time.
constexpr int patience_with_multigrid = 300;
constexpr int patience_without = 3000;
/// What a fresh hierarchy takes on the problems of docs/performance.md.
constexpr int usual_multigrid_iterations = 20;
/// When the rate of convergence is first reviewed.
constexpr int first_review_with_multigrid = 8;
constexpr int first_review_without = 32;
/// A solve that goes on must also pass its probe.
constexpr double iterations_with_probe = 1.7;

bool is_mixed(const Spec& spec) {
    return spec.chooses("precision", "double", "mixed") ||
           std::ranges::any_of(spec.parts, is_mixed);
}

}  // namespace

FallbackSolver::FallbackSolver(PreparedSystem& system, const SolverOptions& options,
                               const amg::HostModes& modes)
    : system_(system),
      options_(options),
      builder_(system.preconditioning_operand(),
               {modes, options.multigrid.coarse_levels, options.multigrid.largest_eigenvalues,
                &system, &options.multigrid}) {}

std::vector<Attempt> FallbackSolver::new_plan() const {
    return plan_by_structure(system_, options_, builder_.has_modes());
}

void FallbackSolver::set_up() {
    const std::vector<Attempt> old_plan = std::exchange(plan_, new_plan());
    if (!built_ || plan_ != old_plan || built_->attempt() != plan_[place_]) {
        start_plan();
    } else if (!built_->take_new_values()) {
        build(place_);
    }
    if (built_->summary().nearly_singular) {
        pin_floating_parts();
    }
}

void FallbackSolver::start_plan() {
    built_.reset();
    const std::size_t first = next_affordable(0);
    if (first == plan_.size()) {
        throw DeviceError(builder_.factors().lack_of_memory());
    }
    build(first);
}

void FallbackSolver::build(std::size_t place) {
    build(place, plan_[place]);
}

void FallbackSolver::build(std::size_t place, const Attempt& attempt) {
    const BuiltAttempt& built = built_.emplace(attempt, system_, builder_);
    system_.context().device.wait();
    place_ = place;
    const Spec& spec = built.spec();
    const Method method = method_of(spec).method;
    const bool mixed = !built.summary().levels.empty() && is_mixed(spec);
    description_ = {.method = method,
                    .preconditioner = method == Method::direct
                                          ? Preconditioner::none
                                          : preconditioner_of(spec)->preconditioner,
                    .precision = mixed ? Precision::mixed : Precision::full,
                    .reason = reason_for(attempt, system_, options_),
                    .levels = built.summary().levels,
                    .specification = spec.line()};
}

void FallbackSolver::describe_to(SetupReport& report) const {
    report.method = description_.method;
    report.preconditioner = description_.preconditioner;
    report.precision = description_.precision;
    report.reason = description_.reason;
    report.levels = description_.levels;
    report.specification = description_.specification;
}

std::size_t FallbackSolver::next_affordable(std::size_t first, const krylov::Deadline& deadline) {
    // A factorisation cannot be interrupted, so one that would overrun is not begun.
    while (first < plan_.size() && plan_[first].factors() &&
           !affords(std::min(plan_[first].factor_seconds, deadline.seconds_left()))) {
        ++first;
    }
    return first;
}

std::size_t FallbackSolver::next_factorisation(double seconds) {
    const auto next = std::find_if(plan_.begin() + static_cast<std::ptrdiff_t>(place_) + 1,
                                   plan_.end(), std::mem_fn(&Attempt::factors));
    return next != plan_.end() && affords(std::min(seconds, next->factor_seconds))
               ? next - plan_.begin()
               : plan_.size();
}

bool FallbackSolver::affords(double seconds) {
    const linalg::SystemMatrix& matrix = system_.preconditioning_matrix();
    // A large matrix is not even gathered for a look, unless that could pay.
    const double least = direct::least_factor_seconds(static_cast<double>(matrix.total_rows()),
                                                      static_cast<double>(matrix.total_nonzeros()));
    if (least > seconds) {
        return false;
    }
    // An ordering cannot use the pages that an earlier set-up has left, and would add to them.
    if (built_) {
        system_.context().device.builder().drop_spare_memory();
    }
    return builder_.factors().affords(seconds);
}

bool FallbackSolver::pin_floating_parts() {
    if (!system_.look_for_floating_parts()) {
        return false;
    }
    plan_ = new_plan();
    start_plan();
    return true;
}

void FallbackSolver::follow_function() {
    const PreparedSystem::Change change = system_.follow_function();
    if (change == PreparedSystem::Change::none) {
        return;
    }
    const std::vector<Attempt> old_plan = std::exchange(plan_, new_plan());
    if (change == PreparedSystem::Change::everything || plan_ != old_plan) {
        built_.reset();
    } else if (built_) {
        built_->take_new_function();
    }
}

void FallbackSolver::resume(bool many) {
    if (!built_) {
        start_plan();
    }
    if (many && plan_[place_].trial_iterations > 0) {
        build(next_affordable(place_ + 1));
    }
}

krylov::KrylovMethod& FallbackSolver::settled_method(bool transposed) {
    resume(true);
    if (built_->lags()) {
        build(place_);
    }
    // A caller's MINRES or CG counts on a symmetric operator.
    if (Attempt attempt = built_->attempt();
        system_.symmetric() && options_.preconditioner != Preconditioner::schur &&
        attempt.spec.kind != "projected-cg" && attempt.spec.parts.front().kind == "schur" &&
        attempt.spec.parts.front().settings.emplace("form", "diagonal").second) {
        build(place_, attempt);
    }
    while (built_->obstacle() != Obstacle::none) {
        const std::size_t next = next_affordable(place_ + 1);
        if (next == plan_.size()) {
            throw InputError("there is no preconditioner: " +
                             cause_of({description_.method, built_->obstacle()}, system_));
        }
        build(next);
    }
    return built_->estimator(transposed).method();
}

std::vector<SolveReport> FallbackSolver::solve(const double* b, double* x, int count,
                                               const Request& request) {
    std::vector<SolveReport> reports(count);
    const bool many = count >= fewest_to_share;
    const device::Stopwatch watch;
    const bool sets_up = !built_ || (many && plan_[place_].trial_iterations > 0) ||
                         (request.transposed && !built_->has_transpose());
    follow_function();
    resume(many);
    const krylov::Equations& equations = system_.equations(request.transposed);
    const Index rows = system_.rows();
    const bool ready = built_->obstacle() == Obstacle::none;
    const device::Buffer<double> spare(system_.context().device, ready ? 0 : rows);
    double* scratch =
        ready ? built_->estimator(request.transposed).method().residual() : spare.data();
    reports.front().setup_seconds = sets_up ? watch.seconds() : 0;

    std::deque<krylov::VerifiedSolve> columns;
    for (Offset first = 0; first < Offset{rows} * count; first += rows) {
        columns.emplace_back(equations, request.tolerances, request.limits, b + first, x + first,
                             scratch);
    }
    if (many) {
        krylov::RefinementLimits limits = request.limits;
        limits.max_iterations = std::min(limits.max_iterations, method_limits(request).budget);
        built_->run_joint_pass(columns, request.transposed, limits);
    }
    bool changed_method = false;
    for (int k = 0; k < count; ++k) {
        if (changed_method) {
            columns[k].forget_estimate();
        }
        const double on_builder = equations.builder_seconds();
        finish(columns[k], request, reports[k]);
        reports[k].setup_seconds += equations.builder_seconds() - on_builder;
        changed_method |= !reports[k].fallbacks.empty();
    }
    return reports;
}

void FallbackSolver::finish(krylov::VerifiedSolve& solve, const Request& request,
                            SolveReport& report) {
    if (const device::Stopwatch watch; !built_) {
        start_plan();
        report.setup_seconds += watch.seconds();
    }
    std::optional<Outcome> singular;
    Outcome outcome = run(solve, request);
    while (outcome.is_doubtful()) {
        const device::Stopwatch watch;
        std::optional<Fallback> fallback;
        if (request.limits.deadline.passed()) {
            outcome.ending = outcome.is_final() ? outcome.ending : Ending::out_of_time;
        } else if (pin_floating_parts()) {
            fallback = {Fallback::Kind::parts_pinned};
            solve.start_from_zero(
                device::Buffer<double>(system_.context().device, system_.rows()).data());
        } else {
            singular = outcome.proves_singular() ? outcome : singular;
            fallback = move_on(outcome, request.limits.deadline);
        }
        report.setup_seconds += watch.seconds();
        if (!fallback) {
            break;
        }
        report.fallbacks.push_back(describe(*fallback, outcome, system_));
        solve.forget_estimate();
        outcome = run(solve, request);
    }

    report.status = outcome.status();
    report.diagnosis = diagnosis_of(outcome, singular ? &*singular : nullptr, system_);
    report.note = note_on(outcome, system_);
    report.iterations = solve.iterations();
    report.residual = solve.norms().plain.value;
    report.error_estimate = solve.error_estimate();
    report.history = solve.history();

    if (!built_->lags() && report.fallbacks.empty()) {
        built_->fresh_iterations =
            std::max(built_->fresh_iterations, std::min(report.iterations, INT32_MAX / 4));
    }
    if (!report.converged() && !report.fallbacks.empty()) {
        built_.reset();
    }
}

Outcome FallbackSolver::run(krylov::VerifiedSolve& solve, const Request& request) {
    Outcome outcome{.method = description_.method};
    if (solve.rhs_is_zero()) {
        return outcome;
    }
    outcome.obstacle = built_->obstacle();
    if (outcome.obstacle != Obstacle::none) {
        return outcome;
    }
    krylov::ErrorEstimator& estimator = built_->estimator(request.transposed);
    const int before = solve.iterations();
    outcome.ending = solve.run(estimator, method_limits(request));
    spent_on_trial_ += plan_[place_].trial_iterations > 0 ? solve.iterations() - before : 0;

    outcome.norms = solve.norms();
    outcome.iterations = solve.iterations();
    outcome.error = solve.error_estimate();
    outcome.small_values = solve.small_values();
    outcome.probe_found_singular = estimator.found_singular();
    outcome.above_tolerance = outcome.norms.plain.value > request.tolerances.relative;
    outcome.only_absolute =
        solve.test().is_enough(outcome.norms) &&
        (outcome.above_tolerance || outcome.error > solve.test().largest_error(outcome.norms));
    return outcome;
}

krylov::MethodLimits FallbackSolver::method_limits(const Request& request) {
    const krylov::Deadline& deadline = request.limits.deadline;
    krylov::MethodLimits limits{
        .patience = description_.levels.empty() ? patience_without : patience_with_multigrid,
        .deadline = deadline};
    if (const int allowed = plan_[place_].trial_iterations; allowed > 0) {
        limits.budget =
            std::max(std::min(allowed - spent_on_trial_, request.limits.max_iterations / 2), 1);
    } else if (built_->lags()) {
        const int fresh = built_->fresh_iterations;
        limits.budget = 2 * (fresh > 0 ? fresh + 2 : usual_multigrid_iterations);
    } else if (!plan_[place_].factors()) {
        limits.first_review = std::max(
            plan_[place_].first_review,
            description_.levels.empty() ? first_review_without : first_review_with_multigrid);
        limits.should_abandon = [this, deadline](double iterations) {
            const Attempt& attempt = plan_[place_];
            const bool probes = built_->estimator(false).relies_on_probe();
            const double seconds = (probes ? iterations_with_probe : 1) * iterations *
                                   iteration_seconds(system_, built_->spec()) /
                                   attempt.least_gain_to_leave;
            quicker_ = next_factorisation(std::min(seconds, deadline.seconds_left()));
            if (quicker_ == plan_.size() && attempt.most_iterations > 0 &&
                iterations > attempt.most_iterations) {
                quicker_ = next_affordable(place_ + 1, deadline);
            }
            return quicker_ < plan_.size();
        };
    }
    return limits;
}

std::optional<Fallback> FallbackSolver::move_on(const Outcome& outcome,
                                                const krylov::Deadline& deadline) {
    if (outcome.is_final()) {
        return std::nullopt;
    }
    if (built_->lags()) {
        build(place_);
        return Fallback{Fallback::Kind::levels_rebuilt};
    }
    Attempt attempt = built_->attempt();
    if (outcome.proves_singular() && outcome.obstacle == Obstacle::none &&
        attempt.spec.parts.front().settings.emplace("pivots", "pinned").second) {
        build(place_, attempt);
        return Fallback{Fallback::Kind::pivots_pinned};
    }
    const bool trial_ended = outcome.is(Ending::abandoned) && attempt.trial_iterations > 0;
    const std::size_t next = outcome.is(Ending::abandoned) && !trial_ended
                                 ? quicker_
                                 : next_affordable(place_ + 1, deadline);
    if (next == plan_.size()) {
        return std::nullopt;
    }
    build(next);
    return Fallback{trial_ended ? Fallback::Kind::trial_ended : Fallback::Kind::next_attempt,
                    std::move(attempt.spec), plan_[next].spec};
}

}  // namespace wavelane::solver
