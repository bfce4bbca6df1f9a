#pragma once

#include "kernels/hpcg/list.hpp"

namespace wavelane::dpcpp {

using namespace kernels;

using Inventory = decltype(
    HpcgKernels{} + List<GaussSeidelSweep<double>, Convert<double>, Dot, Shift, LargestMagnitude,
                         CgDirection, CgUpdate, CgAdvance, CgFinish, PackHalo<double>>{});

}  // namespace wavelane::dpcpp
