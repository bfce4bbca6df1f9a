#pragma once

#include <span>
#include <string_view>

#include "krylov/method.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::krylov {

/// What a method asks of the matrix.
enum class Needs : std::uint8_t {
    nothing,
    symmetry,      ///< And a positive definite preconditioner.
    definiteness,  ///< With symmetry.
    factors,       ///< It never multiplies with the matrix.
};

using MethodFactory = std::unique_ptr<KrylovMethod>(Operator& matrix, Operator& preconditioner);

struct MethodEntry {
    std::string_view name;   ///< In a specification and, for the first of a Method, in the options.
    std::string_view title;  ///< In sentences.
    Method method;
    Needs needs;
    MethodFactory* make;
};

std::span<const MethodEntry> method_table();

}  // namespace wavelane::krylov
