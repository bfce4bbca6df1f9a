#pragma once

#include "kernels/hpcg/list.hpp"
#include "kernels/sparse/list.hpp"

namespace wavelane::kernels {

/// Every backend builds its launch table from this list; a kernel's id is its place in it.
using AllKernels = decltype(SolveKernels{} + SetupKernels{} + WideKernels{} + HpcgKernels{} +
                            HpcgSetupKernels{});

}  // namespace wavelane::kernels
