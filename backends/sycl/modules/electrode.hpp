#pragma once

#include "kernels/electrode/list.hpp"
#include "pairs.hpp"

namespace wavelane::dpcpp {

using namespace kernels;

/// The build names the sums: all three, or one. Every image has the small kernels of the iteration.
using Inventory = decltype(electrode::WAVELANE_SUMS{} + electrode::VectorKernels{} +
                           List<Dot, CgDirection, CgUpdate, CgAdvance, CgFinish>{});

}  // namespace wavelane::dpcpp
