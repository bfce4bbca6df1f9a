#pragma once

#include <span>
#include <string>
#include <vector>

#include "device/stopwatch.hpp"
#include "solver/verdict.hpp"
#include "solver/workshop.hpp"

namespace wavelane::solver {

/// Works through a plan of attempts, and stays with the one that last succeeded.
class Strategy {
public:
    /// Sets nothing up yet: `set_up` follows.
    /// On several ranks, the matrix is this rank's rows in the sharing's local numbering.
    Strategy(const sparse::Context& context, const CsrView& matrix, SolverOptions options,
             const sparse::Sharing* sharing = nullptr);

    /// Plans for the matrix's present values. `watch` has run since before they were uploaded.
    void set_up(const device::Stopwatch& watch);
    void update_values(std::span<const double> values);
    /// Solves for up to kernels::widest_batch vectors, which lie one after the other on the device.
    /// Of the reports' times, it sets only those of set-ups.
    std::vector<SolveReport> solve(const double* b, double* x, int count);
    /// Applies the attempt's preconditioner to a vector on the device.
    void precondition(const double* r, double* z);

    [[nodiscard]] Index rows() const { return system_.given().rows(); }
    [[nodiscard]] const SetupReport& report() const { return report_; }

private:
    /// The first attempt from `first` on that is within its limits, or the plan's size.
    std::size_t next_affordable(std::size_t first);
    /// The place of a direct solve that is still to come, or the plan's size.
    [[nodiscard]] std::size_t later_direct() const;
    /// The same in the matrix's own numbering.
    std::vector<SolveReport> solve_renumbered(const double* b, double* x, int count);
    /// Tries the plan's attempts on one right-hand side, until one settles it.
    void finish(sparse::Refinement& refinement, SolveReport& report);
    /// Runs the present attempt.
    Verdict attempt(sparse::Refinement& refinement, sparse::Ending& ending);
    void make_new_plan();
    /// Returns whether the system turned out to have floating parts, and was set up anew for them.
    bool pin_floating_parts();
    void start_plan();
    /// Starts the plan again if the last solve or set-up failed. `many` right-hand sides end a
    /// trial.
    void resume(SolveReport& report, bool many);
    /// Moves on to an attempt whose preconditioner will do without anyone watching its progress.
    void settle_preconditioner();
    void switch_to(std::size_t place);
    sparse::MethodLimits method_limits();
    /// Sets up what follows an attempt that ended so, and says what that is. Empty if nothing does.
    std::string move_on(sparse::Ending ending, const Verdict& verdict);

    sparse::Context context_;
    sparse::PreparedSystem system_;
    SolverOptions options_;
    std::vector<std::string> mode_warnings_;
    Workshop workshop_;
    std::vector<Attempt> plan_;
    std::size_t current_ = 0;
    bool start_over_ = true;
    int builds_ = 0;            ///< How often the machinery has been built.
    int trial_iterations_ = 0;  ///< Spent so far by an attempt that is on trial.
    int fresh_iterations_ = 0;  ///< The most that a solve took before the coarse levels lagged.
    Machinery machinery_;
    SetupReport report_;
};

}  // namespace wavelane::solver
