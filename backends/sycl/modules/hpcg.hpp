#pragma once

#include "fingerprints/ceilings.hpp"
#include "fingerprints/cg.hpp"
#include "fingerprints/comm.hpp"
#include "fingerprints/hpcg.hpp"
#include "fingerprints/linalg.hpp"
#include "fingerprints/precond.hpp"
#include "kernels/ceilings/list.hpp"
#include "kernels/cg/list.hpp"
#include "kernels/comm/list.hpp"
#include "kernels/hpcg/list.hpp"
#include "kernels/linalg/list.hpp"
#include "kernels/precond/list.hpp"
#include "tuned/ceilings.hpp"

namespace wavelane::dpcpp {

using namespace kernels;

/// Where kernels take no area, the ceilings' are here too, which saves compiling an image for them.
using Guests = std::conditional_t<WAVELANE_SHARES_CHIP, List<>, CeilingKernels>;

using Inventory = decltype(HpcgKernels{} + Guests{} + CgKernels{} +
                           List<GaussSeidelSweep<double>, Convert<double>, Dot, ScaleAndShift,
                                LargestMagnitude, PackHalo<double>, AddGhostProducts<double>>{});

}  // namespace wavelane::dpcpp
