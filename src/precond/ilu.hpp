#pragma once

#include "precond/smoother.hpp"

namespace wavelane::precond {

/// ILU(0) in blocks of so many rows. Each rank factors its own columns, in float if that suits the
/// operand. The operand must outlive it.
std::unique_ptr<Operator> make_ilu(const linalg::Operand& operand, int block);

/// So many steps of x += (L U)⁻¹(b − A x).
template <class T>
std::unique_ptr<Smoother<T>> make_ilu_smoother(const SmootherSource<T>& source, int block,
                                               int steps);

}  // namespace wavelane::precond
