#pragma once

// All that the solver says to a user about its choices and its failures.

#include <string>
#include <vector>

#include "solver/outcome.hpp"
#include "solver/plan.hpp"

namespace wavelane::solver {

/// What was done to the system, and why the attempt was chosen.
std::string reason_for(const Attempt& attempt, const PreparedSystem& system,
                       const SolverOptions& options);
/// Likely mistakes in the matrix or the options, and hidden costs.
std::vector<std::string> warnings_about(const PreparedSystem& system, const SolverOptions& options);

/// Why an attempt did not converge; empty if it did.
std::string cause_of(const Outcome& outcome, const PreparedSystem& system);
/// The same for the last attempt. `singular` is an earlier one that proved that, or null.
std::string diagnosis_of(const Outcome& outcome, const Outcome* singular,
                         const PreparedSystem& system);
/// As in SolveReport.
std::string note_on(const Outcome& outcome, const PreparedSystem& system);

/// A change of method in the middle of a solve.
struct Fallback {
    enum class Kind : std::uint8_t {
        next_attempt,
        trial_ended,
        levels_rebuilt,
        pivots_pinned,
        parts_pinned
    };
    Kind kind;
    Spec from;
    Spec to;
};
std::string describe(const Fallback& fallback, const Outcome& outcome,
                     const PreparedSystem& system);

}  // namespace wavelane::solver
