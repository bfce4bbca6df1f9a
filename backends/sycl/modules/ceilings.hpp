#pragma once

#include "fingerprints/ceilings.hpp"
#include "tuned/ceilings.hpp"

namespace wavelane::dpcpp {

using Inventory = kernels::CeilingKernels;

}  // namespace wavelane::dpcpp
