#pragma once

#include "cpu/team.hpp"
#include "kernels/heat/steps.hpp"

namespace wavelane::cpu {

/// Many steps in a pass, on strips that stay in a core's own caches.
void launch_tuned(const Team& team, const kernels::HeatSteps& kernel, Index n);

/// Whole vectors of cells where the table allows it. Both round alike, so a shuffle changes no bit.
void launch_tuned(const Team& team, const kernels::HeatTableStep<std::int16_t>& kernel, Index n);
void launch_tuned(const Team& team, const kernels::HeatTableStep<Index>& kernel, Index n);

}  // namespace wavelane::cpu
