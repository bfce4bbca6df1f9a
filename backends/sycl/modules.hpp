#pragma once

// The inventory of each module's image. A run that needs a kernel from another image still works,
// but an FPGA is reprogrammed for it.

#include "kernels/all.hpp"

namespace wavelane::dpcpp::modules {

using namespace kernels;

using solve = SolveKernels;
using hpcg = decltype(HpcgKernels{} +
                      List<GaussSeidelSweep<double>, Convert<double>, Dot, Shift, LargestMagnitude,
                           CgDirection, CgUpdate, CgAdvance, CgFinish>{});

}  // namespace wavelane::dpcpp::modules
