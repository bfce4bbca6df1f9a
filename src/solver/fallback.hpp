#pragma once

#include <optional>
#include <vector>

#include "solver/built_attempt.hpp"
#include "solver/diagnosis.hpp"

namespace wavelane::solver {

/// What one call of `solve` asks for.
struct Request {
    krylov::Tolerances tolerances;
    krylov::RefinementLimits limits;
    bool transposed = false;
};

/// Works through a plan of attempts, and stays with the one that last succeeded. All calls are
/// collective, and their vectors are on the device and in the prepared system's numbering.
class FallbackSolver {
public:
    /// The arguments must outlive this. `set_up` follows.
    FallbackSolver(PreparedSystem& system, const SolverOptions& options,
                   const amg::HostModes& modes);

    /// Plans for the system's present values, and keeps what it can of the last set-up.
    void set_up();

    /// Solves for up to kernels::widest_batch vectors, which lie one after the other. Of the
    /// reports' times, it sets only those of set-ups.
    std::vector<SolveReport> solve(const double* b, double* x, int count, const Request& request);

    /// The present attempt's method, or a later one's whose preconditioner will do without anyone
    /// watching its progress.
    krylov::KrylovMethod& settled_method(bool transposed);

    /// Its method, reason and levels.
    void describe_to(SetupReport& report) const;

private:
    [[nodiscard]] std::vector<Attempt> new_plan() const;
    void start_plan();
    void build(std::size_t place);
    void build(std::size_t place, const Attempt& attempt);
    /// The first attempt from `first` on that is within its limits, or the plan's size.
    std::size_t next_affordable(std::size_t first, const krylov::Deadline& deadline = {});
    /// The next attempt that factors, if it takes at most so long, or the plan's size.
    std::size_t next_factorisation(double seconds);
    bool affords(double seconds);
    /// Returns whether the system turned out to have floating parts, and was set up anew for them.
    bool pin_floating_parts();
    void follow_function();
    /// Starts the plan again if the last solve or set-up failed. `many` right-hand sides end a
    /// trial.
    void resume(bool many);

    /// Tries the plan's attempts on one right-hand side, until one settles it.
    void finish(krylov::VerifiedSolve& solve, const Request& request, SolveReport& report);
    Outcome run(krylov::VerifiedSolve& solve, const Request& request);
    krylov::MethodLimits method_limits(const Request& request);
    /// Sets up what follows an attempt that ended so, if anything does.
    std::optional<Fallback> move_on(const Outcome& outcome, const krylov::Deadline& deadline);

    PreparedSystem& system_;
    const SolverOptions& options_;
    Builder builder_;
    std::vector<Attempt> plan_;
    std::size_t place_ = 0;
    std::size_t quicker_ = 0;  ///< The attempt for which the present one was abandoned.
    /// Empty after a failure, which may lie with one b alone: the next deserves the quick methods.
    std::optional<BuiltAttempt> built_;
    int spent_on_trial_ = 0;  ///< Iterations, over all solves.
    SetupReport description_;
};

}  // namespace wavelane::solver
