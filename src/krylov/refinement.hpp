#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "krylov/deadline.hpp"

namespace wavelane::krylov {

/// Why a method's work on a right-hand side ended.
enum class Ending : std::uint8_t {
    converged,
    out_of_iterations,
    out_of_time,
    at_rounding_level,  ///< The residual can fall no further, and the error is still too large.
    unverified,         ///< The residual is small, but the method failed its probe.
    inconsistent,       ///< Only the part of b outside the matrix's range is left.
    stagnated,
    abandoned,  ///< For a method that promises to be quicker.
    indefinite_matrix,
    indefinite_preconditioner,
};

struct RefinementLimits {
    int max_iterations = 0;
    std::function<void(int, double)> on_progress;
    Deadline deadline;
};

/// Iterative refinement (Wilkinson, 1963): passes of an inner method, which may be inexact, each
/// from a true residual in double. This is the loop, with its limits and its history. A problem
/// brings its own residual, test and pass.
class Refinement {
public:
    Refinement(const Refinement&) = delete;
    Refinement& operator=(const Refinement&) = delete;
    virtual ~Refinement() = default;

    [[nodiscard]] int iterations() const { return static_cast<int>(history_.size()) - 1; }
    /// The residuals, from iteration 0.
    [[nodiscard]] const std::vector<double>& history() const { return history_; }

protected:
    explicit Refinement(RefinementLimits limits) : limits_(std::move(limits)) {}

    /// Takes passes until the test, a failed pass or a limit ends them.
    Ending refine();

    /// Tests the present x. Returns nothing if it needs another pass.
    virtual std::optional<Ending> judge() = 0;

    struct Step {
        int iterations = 0;
        double residual = 0;            ///< The true one after the pass.
        std::optional<Ending> failure;  ///< Why there should be no further pass.
    };
    /// Improves x in at most so many iterations, whose estimated residuals it may `note`.
    virtual Step take_pass(int max_iterations) = 0;

    /// Adds to the history. With `note`, the caller hears of it.
    void record(double residual) { history_.push_back(residual); }
    void note(double residual);

    [[nodiscard]] const RefinementLimits& limits() const { return limits_; }
    /// Of the last pass. The test may overrule it.
    [[nodiscard]] std::optional<Ending> failure() const { return failure_; }
    void forgive_failure() { failure_.reset(); }

private:
    RefinementLimits limits_;
    std::vector<double> history_;
    std::optional<Ending> failure_;
};

}  // namespace wavelane::krylov
