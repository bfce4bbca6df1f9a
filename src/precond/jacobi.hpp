#pragma once

#include "linalg/operand.hpp"

namespace wavelane::precond {

/// `absolute` drops the diagonal's signs, for a method that needs a positive definite
/// preconditioner.
enum class Diagonal : std::uint8_t { as_it_is, absolute };

/// The inverse of the diagonal, with 1 in place of a zero.
std::unique_ptr<linalg::Operator> make_jacobi(const linalg::Operand& operand, Diagonal diagonal);

}  // namespace wavelane::precond
