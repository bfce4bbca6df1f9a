#pragma once

#include "direct/analysis.hpp"

namespace wavelane::direct {

/// MUMPS' LDLᵀ for a symmetric matrix and LU for any other, in complex numbers where the matrix is
/// the real form of a complex one. The factors stay on the host.
std::unique_ptr<Analysis> analyse_with_mumps(const CsrView& matrix, int threads);

/// False where a limit on the address space leaves no room for the buffers of the BLAS.
bool can_load_mumps();

}  // namespace wavelane::direct
