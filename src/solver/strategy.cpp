#include "solver/strategy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "solver/joint_pass.hpp"
#include "solver/options.hpp"
#include "wavelane/error.hpp"

namespace wavelane::solver {

namespace {

/// The numbering stays where an option is tied to it, and for a method with an order of its own.
sparse::Freedoms freedoms_under(const SolverOptions& options) {
    const MultigridOptions& multigrid = options.multigrid;
    const bool has_levels = !multigrid.coarse_levels.empty();
    const bool has_modes = multigrid.block_size > 1 || !multigrid.near_nullspace.empty() ||
                           !multigrid.coordinates.empty();
    return {.numbering = options.method != Method::direct && multigrid.smoother != Smoother::sgs &&
                         !has_modes && !has_levels,
            .values = !has_levels,
            .units = !has_modes};
}

}  // namespace

Strategy::Strategy(const sparse::Context& context, const CsrView& matrix, SolverOptions options,
                   const sparse::Sharing* sharing)
    : context_(context),
      system_(context, matrix, freedoms_under(options), sharing),
      options_(checked(std::move(options), rows())),
      workshop_(context, system_, options_.multigrid,
                multigrid::take_modes(context.comm, options_.multigrid, rows(), mode_warnings_)) {}

void Strategy::make_new_plan() {
    plan_ = make_plan(system_.matrix(), options_, workshop_.has_modes(), context_.device.traits());
}

void Strategy::set_up(const device::Stopwatch& watch) {
    const std::vector<Attempt> old_plan = plan_;
    make_new_plan();
    const bool same_method = !start_over_ && plan_ == old_plan;
    start_over_ = true;
    report_.symmetric = system_.given().symmetric();
    report_.warnings = warnings_about(system_, options_);
    report_.warnings.insert(report_.warnings.end(), mode_warnings_.begin(), mode_warnings_.end());
    if (!same_method) {
        start_plan();
    } else if (!workshop_.refresh(plan_[current_], machinery_)) {
        switch_to(current_);
    }
    if (machinery_.nearly_singular) {
        pin_floating_parts();
    }
    context_.device.wait();
    start_over_ = false;
    report_.upload_seconds = system_.given().upload_seconds();
    report_.setup_seconds = watch.seconds() - report_.upload_seconds;
}

void Strategy::update_values(std::span<const double> values) {
    const device::Stopwatch watch;
    if (!system_.update_values(values)) {
        start_over_ = true;
        machinery_ = {};
        workshop_.forget_matrix();
    }
    set_up(watch);
}

bool Strategy::pin_floating_parts() {
    if (!system_.look_for_floating_parts()) {
        return false;
    }
    start_over_ = true;
    machinery_ = {};
    workshop_.forget_matrix();
    make_new_plan();
    start_plan();
    return true;
}

std::size_t Strategy::next_affordable(std::size_t first) {
    while (first < plan_.size() && !workshop_.affords(plan_[first])) {
        ++first;
    }
    return first;
}

std::size_t Strategy::later_direct() const {
    std::size_t place = current_ + 1;
    while (place < plan_.size() && plan_[place].method != Method::direct) {
        ++place;
    }
    return place;
}

void Strategy::start_plan() {
    const std::size_t first = next_affordable(0);
    if (first == plan_.size()) {
        throw InputError(fmt::format(
            "the direct solver would need {:.1e} operations and {:.1e} entries, and its limits "
            "are {:.0e} and {:.0e}; use an iterative solver",
            workshop_.analysis().flops(), workshop_.analysis().factor_entries(), most_direct_flops,
            most_direct_entries));
    }
    switch_to(first);
}

void Strategy::switch_to(std::size_t place) {
    const Attempt& attempt = plan_[place];
    start_over_ = true;  // In case the set-up runs out of memory.
    machinery_ = {};
    machinery_ = workshop_.build(attempt);
    context_.device.wait();
    start_over_ = false;
    current_ = place;
    ++builds_;
    fresh_iterations_ = 0;
    report_.method = attempt.method;
    report_.preconditioner = attempt.preconditioner;
    report_.precision = machinery_.levels.empty() ? Precision::full : attempt.precision;
    const std::string preparation = system_.describe();
    report_.reason = preparation.empty() ? attempt.reason : preparation + "; " + attempt.reason;
    report_.levels = machinery_.levels;
}

sparse::MethodLimits Strategy::method_limits() {
    // Without a strong preconditioner, CG's residual may stand still for a long time.
    const int patience = report_.preconditioner == Preconditioner::amg ? 300 : 3000;
    if (const int allowed = plan_[current_].trial_iterations; allowed > 0) {
        return {patience,
                std::max(std::min(allowed - trial_iterations_, options_.max_iterations / 2), 1),
                {}};
    }
    if (machinery_.lagging) {
        constexpr int usual_iterations = 20;
        return {
            patience, 2 * (fresh_iterations_ > 0 ? fresh_iterations_ + 2 : usual_iterations), {}};
    }
    const auto factoring_is_quicker = [this](double iterations) {
        constexpr double worth_ordering = 150;
        // KLU's flops that take as long as an entry takes in an iteration.
        constexpr double flops_per_entry = 3;
        const std::size_t direct = later_direct();
        return iterations > worth_ordering && direct < plan_.size() &&
               workshop_.affords(plan_[direct]) &&
               workshop_.analysis().flops() <
                   flops_per_entry * iterations *
                       static_cast<double>(system_.given().total_nonzeros());
    };
    return {.patience = patience, .should_abandon = factoring_is_quicker};
}

std::string Strategy::move_on(sparse::Ending ending, const Verdict& verdict) {
    if (verdict.final) {
        return {};
    }

    if (machinery_.lagging) {
        switch_to(current_);
        return "the coarse levels of earlier values converged too slowly, and were rebuilt";
    }
    if (verdict.singular && machinery_.iteration && !plan_[current_].careful) {
        plan_[current_].careful = true;
        switch_to(current_);
        return "the matrix was factored again with its free unknowns pinned: " + verdict.cause;
    }
    const bool trial_is_over =
        ending == sparse::Ending::abandoned && plan_[current_].trial_iterations > 0;
    const std::size_t next = ending == sparse::Ending::abandoned && !trial_is_over
                                 ? later_direct()
                                 : next_affordable(current_ + 1);
    if (next == plan_.size()) {
        return {};
    }
    const std::string given_up = describe(plan_[current_]);
    switch_to(next);
    return fmt::format("{} gave way to {}: {}", given_up, describe(plan_[next]),
                       trial_is_over ? "it had used up its share of iterations" : verdict.cause);
}

std::vector<SolveReport> Strategy::solve(const double* b, double* x, int count) {
    const auto& renumbering = system_.given().renumbering();
    if (!renumbering) {
        return solve_renumbered(b, x, count);
    }
    const Offset size = Offset{rows()} * count;
    const device::Buffer<double> new_b(context_.device, size);
    const device::Buffer<double> new_x(context_.device, size);
    for (Offset first = 0; first < size; first += rows()) {
        renumbering->to_new(context_.device, b + first, new_b.data() + first);
        renumbering->to_new(context_.device, x + first, new_x.data() + first);
    }
    std::vector<SolveReport> reports = solve_renumbered(new_b.data(), new_x.data(), count);
    for (Offset first = 0; first < size; first += rows()) {
        renumbering->to_old(context_.device, new_x.data() + first, x + first);
    }
    return reports;
}

std::vector<SolveReport> Strategy::solve_renumbered(const double* b, double* x, int count) {
    std::vector<SolveReport> reports(count);
    constexpr int fewest_to_share = 3;
    resume(reports.front(), count >= fewest_to_share);
    const device::Buffer<double> spare(context_.device, machinery_.iteration ? 0 : rows());
    double* scratch = machinery_.iteration ? machinery_.iteration->residual() : spare.data();
    std::deque<sparse::Refinement> columns;
    const sparse::RefinementLimits limits{options_.tolerance, options_.max_iterations,
                                          options_.on_progress};
    for (Offset first = 0; first < Offset{rows()} * count; first += rows()) {
        columns.emplace_back(context_, system_, limits, b + first, x + first, scratch);
    }
    if (count >= fewest_to_share && workshop_.widen(plan_[current_], machinery_, count)) {
        run_joint_pass(
            context_, rows(), machinery_, columns,
            {options_.tolerance, std::min(options_.max_iterations, method_limits().budget),
             options_.on_progress});
    }
    const int builds = builds_;
    for (int k = 0; k < count; ++k) {
        resume(reports[k], false);
        if (builds_ != builds) {
            columns[k].forget_estimate();
        }
        finish(columns[k], reports[k]);
    }
    return reports;
}

void Strategy::resume(SolveReport& report, bool many) {
    const device::Stopwatch watch;
    const bool sets_up = start_over_ || (many && plan_[current_].trial_iterations > 0);
    if (start_over_) {
        start_plan();
    }
    if (many && plan_[current_].trial_iterations > 0) {
        switch_to(next_affordable(current_ + 1));
    }
    report.setup_seconds += sets_up ? watch.seconds() : 0;
}

void Strategy::settle_preconditioner() {
    SolveReport unused;
    resume(unused, true);
    if (machinery_.lagging) {
        switch_to(current_);
    }
    while (!machinery_.iteration) {
        const std::size_t next = next_affordable(current_ + 1);
        if (next == plan_.size()) {
            throw InputError("there is no preconditioner: " + machinery_.obstacle);
        }
        switch_to(next);
    }
}

void Strategy::precondition(const double* r, double* z) {
    device::Executor& device = context_.device;
    const double largest = context_.reduce(rows(), kernels::LargestMagnitude{{}, r});
    if (std::isinf(largest)) {
        throw InputError("r has a value that is not finite");
    }
    settle_preconditioner();
    const auto& renumbering = system_.given().renumbering();
    const device::Buffer<double> renumbered(device, renumbering ? rows() : 0);
    double* input = machinery_.iteration->residual();
    double* output = renumbering ? machinery_.iteration->correction() : z;
    if (renumbering) {
        renumbering->to_new(device, r, renumbered.data());
        r = renumbered.data();
    }
    const device::Buffer<double> unused_dot(device, 1);
    const auto apply = [&] {
        const kernels::AnyVector answer =
            machinery_.preconditioner->apply(input, unused_dot.data());
        device.launch(rows(), kernels::Convert<double>{answer, output});
    };
    if (system_.weights() == nullptr && system_.floating_parts() == nullptr) {
        // A power of two keeps r within the range of float, and changes none of its digits.
        const double unit = sparse::unit_scale(largest);
        device.reduce(rows(), kernels::Shift{{}, r, unit, 0, input});
        apply();
        device.reduce(
            rows(), kernels::Shift{{}, output, system_.matrix().scaled().scale / unit, 0, output});
    } else {
        const sparse::TrueResidual residual(context_, system_, r, 0, input);
        const auto fixed = device::Buffer<double>::zeros(device, rows());
        system_.relax_fixed_rows(r, fixed.data());
        residual.evaluate(fixed.data(), input);
        apply();
        system_.correct(r, fixed.data(), residual.scale(), output);
    }
    if (renumbering) {
        renumbering->to_old(device, output, z);
    }
}

Verdict Strategy::attempt(sparse::Refinement& refinement, sparse::Ending& ending) {
    if (refinement.rhs_is_zero()) {
        return {.status = Status::converged, .final = true};
    }
    if (!machinery_.iteration) {
        return {Status::breakdown, machinery_.obstacle, false, report_.method == Method::direct};
    }
    const int before = refinement.iterations();
    ending = refinement.run(*machinery_.iteration, *machinery_.estimator, method_limits());
    trial_iterations_ +=
        plan_[current_].trial_iterations > 0 ? refinement.iterations() - before : 0;
    return judge(report_.method, ending, system_.matrix(), refinement, *machinery_.estimator,
                 options_.tolerance);
}

void Strategy::finish(sparse::Refinement& refinement, SolveReport& report) {
    Verdict verdict;
    std::string singularity;
    for (;;) {
        sparse::Ending ending = sparse::Ending::converged;
        verdict = attempt(refinement, ending);
        const device::Stopwatch watch;
        const bool doubtful = !verdict.final || !verdict.note.empty();
        std::string change;
        if (doubtful && pin_floating_parts()) {
            change = "the matrix turned out to have parts that nothing holds, and was set up anew";
            refinement.start_from_zero(device::Buffer<double>(context_.device, rows()).data());
        } else {
            singularity = verdict.singular ? verdict.cause : singularity;
            change = move_on(ending, verdict);
        }
        report.setup_seconds += doubtful ? watch.seconds() : 0;
        if (change.empty()) {
            break;
        }
        refinement.forget_estimate();
        report.fallbacks.push_back(std::move(change));
    }
    report.status = verdict.status;
    report.diagnosis = report.converged() || singularity.empty()
                           ? verdict.cause + verdict.suspicion
                           : singularity + ", and no solution was found for this b";
    report.note = verdict.note;
    report.iterations = refinement.iterations();
    report.residual = refinement.norms().plain.value;
    report.error_estimate = refinement.error_estimate();
    report.history = refinement.history();
    // The fault may lie with this b alone, so the next one deserves the quick methods again.
    start_over_ = !report.converged() && !report.fallbacks.empty();
    if (!machinery_.lagging && report.fallbacks.empty()) {
        fresh_iterations_ = std::max(fresh_iterations_, std::min(report.iterations, INT32_MAX / 4));
    }
}

}  // namespace wavelane::solver
