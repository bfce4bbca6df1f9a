#pragma once

#include "direct/analysis.hpp"
#include "direct/scalar_matrix.hpp"

namespace wavelane::direct {

/// MUMPS' Cholesky, LDLᵀ or LU of scale × matrix, which pivots across fronts. The factors stay on
/// the host.
std::unique_ptr<Analysis> analyse_with_mumps(const ScalarMatrix& matrix, double scale, int threads);

/// False where a limit on the address space leaves no room for the buffers of the BLAS.
bool can_load_mumps();

}  // namespace wavelane::direct
