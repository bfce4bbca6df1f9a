#pragma once

#include "cuda/launch.cuh"
#include "kernels/heat/window.hpp"

namespace wavelane::cuda {

template <class Pass>
__global__ void __launch_bounds__(block_lanes) run_points(Pass pass) {
    if (const Index x = blockIdx.x * block_lanes + threadIdx.x; x < pass.grid.pitch()) {
        pass(x, blockIdx.y);
    }
}

/// A pass for each step, and a thread for each point.
template <kernels::WindowKernel Kernel>
void launch_portable(const Queue& queue, const Kernel& kernel, Index /*n*/) {
    const dim3 blocks((kernel.grid.pitch() - 1) / block_lanes + 1, kernel.grid.rows);
    kernels::for_each_pass(kernel, 1, [&](const auto& pass) {
        run_points<<<blocks, block_lanes, 0, queue.stream>>>(pass);
    });
}

}  // namespace wavelane::cuda
