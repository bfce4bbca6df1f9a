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
    Strategy(sparse::Context context, const CsrView& matrix, SolverOptions options);

    /// Plans for the matrix's present values. `watch` has run since before they were uploaded.
    void set_up(const device::Stopwatch& watch);
    void update_values(std::span<const double> values);
    /// Both vectors are on the device. Of the report's times, it sets only that of set-ups.
    SolveReport solve(const double* b, double* x);

    [[nodiscard]] Index rows() const { return matrix_.rows(); }
    [[nodiscard]] const SetupReport& report() const { return report_; }

private:
    /// The first attempt from `first` on that is within its limits, or the plan's size.
    std::size_t next_affordable(std::size_t first);
    /// The place of a direct solve that is still to come, or the plan's size.
    [[nodiscard]] std::size_t later_direct() const;
    void start_plan();
    void switch_to(std::size_t place);
    sparse::MethodLimits method_limits();
    /// Sets up what follows an attempt that ended so, and says what that is. Empty if nothing does.
    std::string move_on(sparse::Ending ending, const Verdict& verdict);

    sparse::Context context_;
    sparse::SystemMatrix matrix_;
    SolverOptions options_;
    std::vector<std::string> mode_warnings_;
    Workshop workshop_;
    std::vector<Attempt> plan_;
    std::size_t current_ = 0;
    bool start_over_ = true;
    int fresh_iterations_ = 0;  ///< The most that a solve took before the coarse levels lagged.
    Machinery machinery_;
    SetupReport report_;
};

}  // namespace wavelane::solver
