#pragma once

#include <deque>

#include "solver/workshop.hpp"
#include "sparse/refinement.hpp"

namespace wavelane::solver {

/// Takes several right-hand sides through one pass of CG, as a single system with a copy of the
/// matrix for each (global CG: Jbilou, Messaoudi and Sadok, 1999). That has the matrix's own
/// spectrum, so it converges as fast, and its residual bounds each of theirs.
void run_joint_pass(const sparse::Context& context, Index rows, const Machinery& machinery,
                    std::deque<sparse::Refinement>& columns,
                    const sparse::RefinementLimits& limits);

}  // namespace wavelane::solver
