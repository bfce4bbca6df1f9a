#pragma once

#include "linalg/context.hpp"
#include "linalg/scaling.hpp"
#include "solver/system.hpp"

namespace wavelane::solver {

/// Collective. A system of which each rank gives some rows, or a function for them.
std::unique_ptr<System> distribute(const linalg::Context& context,
                                   std::variant<LocalRowsView, MatrixFunction> matrix,
                                   SolverOptions options,
                                   linalg::Field field = linalg::Field::real);

}  // namespace wavelane::solver
