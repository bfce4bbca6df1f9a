#pragma once

#include "linalg/context.hpp"
#include "solver/system.hpp"

namespace wavelane::solver {

/// Collective. A system of which each rank gives some rows, or a function for them.
std::unique_ptr<System> distribute(const linalg::Context& context,
                                   std::variant<LocalRowsView, MatrixFunction> matrix,
                                   SolverOptions options);

}  // namespace wavelane::solver
