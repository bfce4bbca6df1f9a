#pragma once

#include "fingerprints/amr.hpp"
#include "kernels/amr/list.hpp"

#ifdef WAVELANE_SINGLE_TASK
#include "fpga/blocks_on_chip.hpp"
#else
#include "blocks.hpp"
#endif

namespace wavelane::dpcpp {

using Inventory = kernels::AmrKernels;

/// A launch for each sweep. A CPU finishes a few variables at a time, while they are in its cache.
inline void launch(Queue& queue, const kernels::amr::Stages& stages, Index /*n*/) {
    constexpr Offset cached_cells = Offset{1} << 20U;
    const Offset fitting = std::max<Offset>(cached_cells / stages.copy().variable_stride, 1);
    const auto width = static_cast<int>(
        std::min<Offset>(queue.tuned_for_cpu ? fitting : stages.variables, stages.variables));
    for (int first = 0; first < stages.variables; first += width) {
        const Index tiles = std::min(width, stages.variables - first) * stages.blocks;
        stages.for_each_sweep(
            first, 0, [&](const kernels::amr::Sweep& sweep) { launch(queue, sweep, tiles); });
    }
}

}  // namespace wavelane::dpcpp
