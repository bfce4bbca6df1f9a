#pragma once

#include "solver/system.hpp"

namespace wavelane::solver {

inline constexpr int highest_degree = 16;

/// Returns the options, or throws InputError if one is out of range for a matrix of so many rows.
/// A function that came alone has no entries to build a preconditioner from.
SolverOptions checked(SolverOptions options, Index rows, bool has_entries);

/// The options of one solve, or else the solver's own, which must be complete. Throws InputError if
/// one is out of range.
SolveSettings settle(const SolveOptions& options, const SolveOptions& otherwise);

}  // namespace wavelane::solver
