#pragma once

#include <deque>

#include "krylov/verified_solve.hpp"

namespace wavelane::krylov {

/// Takes several right-hand sides through one pass of CG, as a single system with a copy of the
/// matrix for each (global CG: Jbilou, Messaoudi and Sadok, 1999). That has the matrix's own
/// spectrum, so it converges as fast, and its residual bounds each of theirs. `batch` is the form
/// of the estimator's solver for at least so many vectors.
void run_joint_pass(const KrylovSolver& batch, ErrorEstimator& estimator, Index rows,
                    std::deque<VerifiedSolve>& columns, const RefinementLimits& limits);

}  // namespace wavelane::krylov
