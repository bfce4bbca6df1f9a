#pragma once

#include "linalg/context.hpp"
#include "solver/system.hpp"

namespace wavelane::solver {

/// A complex system, which is solved in its real form (Day and Heroux, 2001). Its vectors and
/// values are pairs of doubles. Collective; a whole matrix takes a lone process's context.
template <class Column>
std::unique_ptr<System> make_complex_system(const linalg::Context& context,
                                            const BasicComplexView<Column>& matrix,
                                            SolverOptions options);

}  // namespace wavelane::solver
