#pragma once

#include "kernels/sparse/list.hpp"

namespace wavelane::dpcpp {

using Inventory = kernels::SolveKernels;

}  // namespace wavelane::dpcpp
