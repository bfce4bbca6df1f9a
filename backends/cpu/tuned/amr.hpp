#pragma once

#include "cpu/blocks.hpp"

namespace wavelane::cpu {

/// Sweeps an octet at a time, with the widest vectors of this CPU.
void launch_tuned(const Team& team, const kernels::amr::Sweep& sweep, Index n);
void launch_tuned(const Team& team, const kernels::amr::Stages& stages, Index n);

}  // namespace wavelane::cpu
