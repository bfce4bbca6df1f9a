#pragma once

#include "wavelane/solver.hpp"

namespace wavelane::solver {

/// Returns the options, or throws InputError if one is out of range for a matrix of so many rows.
SolverOptions checked(SolverOptions options, Index rows);

}  // namespace wavelane::solver
