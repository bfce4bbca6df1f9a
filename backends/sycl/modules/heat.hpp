#pragma once

#include "fingerprints/heat.hpp"
#include "kernels/heat/list.hpp"
#include "window.hpp"

namespace wavelane::dpcpp {

using Inventory = kernels::HeatKernels;

}  // namespace wavelane::dpcpp
