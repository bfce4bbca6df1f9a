#include "wavelane/solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "device/stopwatch.hpp"
#include "solver/verdict.hpp"
#include "solver/workshop.hpp"
#include "wavelane/error.hpp"

namespace wavelane {
namespace {

SolverOptions checked(SolverOptions options) {
    constexpr int highest_degree = 16;
    if (!(options.tolerance > 0 && std::isfinite(options.tolerance))) {
        throw InputError(fmt::format("the tolerance is {}; give a positive number such as 1e-8",
                                     options.tolerance));
    }
    if (options.max_iterations < 0 || options.multigrid.max_levels < 0) {
        throw InputError("the limits on iterations and levels cannot be negative");
    }
    if (options.multigrid.degree < 0 || options.multigrid.degree > highest_degree) {
        throw InputError(fmt::format("the smoother's degree is {}; give 1 to {}",
                                     options.multigrid.degree, highest_degree));
    }
    return options;
}

void check_vectors(std::span<const double> b, std::span<const double> x, Index rows) {
    if (std::ssize(b) != rows || std::ssize(x) != rows) {
        throw InputError(
            fmt::format("b has {} entries and x has {}; both need one for each of the "
                        "{} rows",
                        b.size(), x.size(), rows));
    }
    const std::less before;
    if (before(b.data(), x.data() + rows) && before(x.data(), b.data() + rows)) {
        throw InputError("b and x overlap; give each an array of its own");
    }
}

}  // namespace

/// Works through a plan of attempts. It stays with the one that last succeeded.
class Solver::State {
public:
    State(const CsrView& matrix, SolverOptions options, Device device)
        : device_(std::move(device)),
          context_{device::executor_of(device_), comm_},
          options_(checked(std::move(options))),
          matrix_(context_, matrix),
          workshop_(context_, matrix_, options_.multigrid,
                    multigrid::take_modes(options_.multigrid, matrix_.rows(), mode_warnings_)) {}

    /// `watch` has run since before the values were uploaded.
    void set_up(const device::Stopwatch& watch) {
        plan_ = solver::make_plan(matrix_, options_, workshop_.has_modes());
        report_.symmetric = matrix_.symmetric();
        report_.warnings = solver::warnings_about(matrix_, options_);
        report_.warnings.insert(report_.warnings.end(), mode_warnings_.begin(),
                                mode_warnings_.end());
        start_plan();
        report_.upload_seconds = matrix_.upload_seconds();
        report_.setup_seconds = watch.seconds() - report_.upload_seconds;
    }

    void update_values(std::span<const double> values) {
        const device::Stopwatch watch;
        matrix_.update_values(values);
        set_up(watch);
    }

    SolveReport solve(std::span<const double> b, std::span<double> x) {
        check_vectors(b, x, matrix_.rows());
        SolveReport report;
        const device::Stopwatch whole;
        const device::Mirror<const double> device_b(context_.device, b);
        const device::Mirror<double> device_x(context_.device, x);
        report.transfer_seconds = whole.seconds();
        solve_on_device(device_b.data(), device_x.data(), report);
        context_.device.wait();
        report.solve_seconds = whole.seconds() - report.transfer_seconds - report.setup_seconds;
        const device::Stopwatch download;
        device_x.copy_back(context_.device, x);
        report.transfer_seconds += download.seconds();
        return report;
    }

    [[nodiscard]] const SetupReport& report() const { return report_; }

private:
    /// The first attempt from `first` on that is within its limits, or the plan's size.
    std::size_t next_affordable(std::size_t first) {
        while (first < plan_.size() && !workshop_.affords(plan_[first])) {
            ++first;
        }
        return first;
    }

    void start_plan() {
        const std::size_t first = next_affordable(0);
        if (first == plan_.size()) {
            throw InputError(fmt::format(
                "the direct solver would need {:.1e} operations and {:.1e} entries, and its limits "
                "are {:.0e} and {:.0e}; use an iterative solver",
                workshop_.analysis().flops(), workshop_.analysis().factor_entries(),
                solver::most_direct_flops, solver::most_direct_entries));
        }
        switch_to(first);
    }

    void switch_to(std::size_t place) {
        const solver::Attempt& attempt = plan_[place];
        start_over_ = true;  // In case the set-up runs out of memory.
        machinery_ = {};
        machinery_ = workshop_.build(attempt);
        context_.device.wait();
        start_over_ = false;
        current_ = place;
        report_.method = attempt.method;
        report_.preconditioner = attempt.preconditioner;
        report_.precision = machinery_.levels.empty() ? Precision::full : attempt.precision;
        report_.reason = attempt.reason;
        report_.levels = machinery_.levels;
    }

    /// The place of a direct solve that is still to come, or the plan's size.
    [[nodiscard]] std::size_t later_direct() const {
        const auto later = std::find_if(
            plan_.begin() + static_cast<std::ptrdiff_t>(current_) + 1, plan_.end(),
            [](const solver::Attempt& attempt) { return attempt.method == Method::direct; });
        return later - plan_.begin();
    }

    sparse::MethodLimits method_limits() {
        // Without a strong preconditioner, CG's residual may stand still for a long time.
        const int patience = report_.preconditioner == Preconditioner::amg ? 300 : 3000;
        return {patience, [this](double iterations) {
                    constexpr double worth_ordering = 150;
                    // KLU's flops that take as long as an entry takes in an iteration.
                    constexpr double flops_per_entry = 3;
                    const std::size_t direct = later_direct();
                    return iterations > worth_ordering && direct < plan_.size() &&
                           workshop_.affords(plan_[direct]) &&
                           workshop_.analysis().flops() <
                               flops_per_entry * iterations * matrix_.host().nonzeros();
                }};
    }

    void solve_on_device(const double* b, double* x, SolveReport& report) {
        const auto timed_setup = [&report](const auto& work) {
            const device::Stopwatch watch;
            work();
            report.setup_seconds += watch.seconds();
        };
        if (start_over_) {
            timed_setup([this] { start_plan(); });
        }
        device::Buffer<double> own_scratch;
        if (!machinery_.iteration) {
            own_scratch = {context_.device, matrix_.rows()};
        }
        double* scratch =
            machinery_.iteration ? machinery_.iteration->residual() : own_scratch.data();
        const sparse::TrueResidual residual(context_, matrix_, b, options_.tolerance, scratch);
        sparse::Refinement refinement(
            context_, matrix_, residual,
            {options_.tolerance, options_.max_iterations, options_.on_progress}, x, scratch);

        solver::Verdict verdict;
        std::string known_singular;
        for (;;) {
            sparse::Ending ending = sparse::Ending::converged;
            if (machinery_.iteration) {
                ending = refinement.run(*machinery_.iteration, method_limits());
            }
            verdict = machinery_.iteration || refinement.norms().whole <= options_.tolerance
                          ? solver::judge(ending, matrix_, refinement)
                          : solver::Verdict{Status::breakdown, machinery_.obstacle};
            std::size_t next = plan_.size();
            if (!verdict.final) {
                timed_setup([&] {
                    next = ending == sparse::Ending::abandoned ? later_direct()
                                                               : next_affordable(current_ + 1);
                });
            }
            if (next == plan_.size()) {
                break;
            }
            if (report_.method == Method::direct) {
                known_singular = verdict.cause;
            }
            report.fallbacks.push_back(fmt::format("{} gave way to {}: {}",
                                                   describe(plan_[current_]), describe(plan_[next]),
                                                   verdict.cause));
            workshop_.forget_aggregates();
            timed_setup([&] { switch_to(next); });
        }
        // The fault may lie with this b alone, so the next one deserves the quick methods again.
        start_over_ = verdict.status != Status::converged && !report.fallbacks.empty();
        report.status = verdict.status;
        report.diagnosis = verdict.status == Status::converged || known_singular.empty()
                               ? verdict.cause
                               : known_singular + ", and no solution was found for this b";
        report.iterations = refinement.iterations();
        report.residual = refinement.norms().whole;
        report.history = refinement.history();
    }

    Device device_;
    comm::OneProcess comm_;
    sparse::Context context_;
    SolverOptions options_;
    sparse::SystemMatrix matrix_;
    std::vector<std::string> mode_warnings_;
    solver::Workshop workshop_;
    std::vector<solver::Attempt> plan_;
    std::size_t current_ = 0;
    bool start_over_ = false;
    solver::Machinery machinery_;
    SetupReport report_;
};

Solver::Solver(const CsrView& matrix, SolverOptions options)
    : Solver(matrix, std::move(options), Device::best_for(matrix)) {}

Solver::Solver(const CsrView& matrix, SolverOptions options, const Device& device) {
    const device::Stopwatch watch;
    state_ = std::make_unique<State>(matrix, std::move(options), device);
    state_->set_up(watch);
}

Solver::Solver(Solver&& other) noexcept = default;
Solver& Solver::operator=(Solver&& other) noexcept = default;
Solver::~Solver() = default;

SolveReport Solver::solve(std::span<const double> b, std::span<double> x) {
    return state_->solve(b, x);
}

void Solver::update_values(std::span<const double> values) {
    state_->update_values(values);
}

const SetupReport& Solver::setup() const {
    return state_->report();
}

}  // namespace wavelane
