#pragma once

#include "cpu/blocks.hpp"
#include "kernels/amr/pack.hpp"

namespace wavelane::cpu {

/// Sweeps an octet at a time, with the widest vectors of this CPU.
void launch_tuned(const Team& team, const kernels::amr::Sweep& sweep, Index n);
void launch_tuned(const Team& team, const kernels::amr::Stages& stages, Index n);

/// A face has a cache line for every four cells, too far apart for the processor to foresee.
void launch_tuned(const Team& team, const kernels::amr::PackFaces& pack, Index n);

}  // namespace wavelane::cpu
