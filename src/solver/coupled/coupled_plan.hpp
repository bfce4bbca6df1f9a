#pragma once

#include "solver/plan.hpp"

namespace wavelane::solver {

/// The plan of `make_plan`, led by the attempts that the system's structure calls for. Throws
/// InputError if the options name a preconditioner whose structure the matrix lacks.
std::vector<Attempt> plan_by_structure(const PreparedSystem& system, const SolverOptions& options,
                                       bool has_modes);

}  // namespace wavelane::solver
