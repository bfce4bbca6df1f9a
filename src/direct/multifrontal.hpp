#pragma once

#include "direct/analysis.hpp"

namespace wavelane::direct {

/// MUMPS' Cholesky, LDLᵀ or LU of scale × matrix, in complex numbers where the matrix is
/// the real form of a complex one. The factors stay on the host.
std::unique_ptr<Analysis> analyse_with_mumps(const CsrView& matrix, double scale, int threads);

/// False where a limit on the address space leaves no room for the buffers of the BLAS.
bool can_load_mumps();

}  // namespace wavelane::direct
