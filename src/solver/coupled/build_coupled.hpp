#pragma once

// The preconditioners that take a matrix apart. A specification without parts leaves them to be
// chosen from the blocks, and is completed. All return null if the matrix lacks their structure.

#include "solver/build.hpp"

namespace wavelane::solver {

/// `schur(FIRST, SECOND)`, for whichever kind of multipliers the matrix has.
std::unique_ptr<linalg::Operator> build_schur(Builder& builder, Spec& spec);
std::unique_ptr<linalg::Operator> build_elimination(Builder& builder, Spec& spec);
std::unique_ptr<linalg::Operator> build_border(Builder& builder, Spec& spec);

/// `cpr(PRESSURE, SMOOTHER)`, for nodes that are in place.
std::unique_ptr<linalg::Operator> build_cpr(Builder& builder, Spec& spec);

/// Multigrid for a solid without its rigid-body modes, built without the couplings between its
/// components. By Korn's inequality that matrix is spectrally like the whole (Axelsson and
/// Gustafsson, 1978), and it has a half or a third of the entries.
std::unique_ptr<linalg::Operator> build_by_component(Builder& builder, Spec& spec);

/// Any preconditioner, on a copy of the matrix that goes node by node.
std::unique_ptr<linalg::Operator> build_in_node_order(Builder& builder, Spec& spec);

}  // namespace wavelane::solver
