#pragma once

#include "solver/plan.hpp"
#include "sparse/error_estimator.hpp"

namespace wavelane::solver {

/// The diagonal dominates every row by a clear margin.
bool is_dominant(const sparse::SystemMatrix& matrix);

/// Diffusion in one material with a fixed boundary: no coupling or anchor is weak, so only the size
/// of the mesh makes it ill-conditioned, and no region can hide from Jacobi.
bool is_uniform(const sparse::SystemMatrix& matrix);

/// What inspection shows of an attempt's preconditioner. Where it shows nothing, a probe decides.
sparse::Trust trust_in(const Attempt& attempt, const sparse::PreparedSystem& system,
                       const MultigridOptions& options, bool has_modes);

}  // namespace wavelane::solver
