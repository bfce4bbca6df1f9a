#pragma once

#include "cpu/launch.hpp"
#include "kernels/refinement/list.hpp"

namespace wavelane::cpu {

/// The same loop, compiled also for CPUs with FMA. The baseline calls the library for each one.
void launch_tuned(const Team& team, const kernels::CompensatedResidual& kernel, Index n);

}  // namespace wavelane::cpu
