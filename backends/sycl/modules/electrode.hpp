#pragma once

#include "fingerprints/cg.hpp"
#include "fingerprints/electrode.hpp"
#include "fingerprints/linalg.hpp"
#include "kernels/cg/list.hpp"
#include "kernels/electrode/list.hpp"
#include "kernels/linalg/list.hpp"
#include "pairs.hpp"

namespace wavelane::dpcpp {

using namespace kernels;

/// The build names the sums: all three, or one. Every image has the small kernels of the iteration.
using Inventory = decltype(electrode::WAVELANE_SUMS{} + electrode::VectorKernels{} + CgKernels{} +
                           List<Dot>{});

}  // namespace wavelane::dpcpp
