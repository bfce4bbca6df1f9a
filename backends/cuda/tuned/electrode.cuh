#pragma once

#include "cuda/launch.cuh"
#include "kernels/electrode/near.hpp"

namespace wavelane::cuda {

/// A thread for each row would leave most of a large card idle. A warp takes a cluster, four
/// entries at a time.
template <class Kernel>
__global__ void __launch_bounds__(block_lanes) multiply_clusters(Kernel kernel, Index n) {
    using kernels::electrode::cluster;
    const int lane = threadIdx.x % warp_lanes;
    const Index row =
        (blockIdx.x * block_warps + threadIdx.x / warp_lanes) * cluster + lane % cluster;
    double sum = 0;
    if (row < n) {
        kernel.template add_entries<1>(row, lane / cluster, warp_lanes / cluster, &sum);
    }
    for (int distance = warp_lanes / 2; distance >= cluster; distance /= 2) {
        sum += __shfl_down_sync(whole_warp, sum, distance);
    }
    if (row < n && lane < cluster) {
        kernel.y[row] = sum;
    }
}

inline void launch_tuned(const Queue& queue, const kernels::electrode::NearProduct& kernel,
                         Index n) {
    const int blocks = (n - 1) / (block_warps * kernels::electrode::cluster) + 1;
    multiply_clusters<<<blocks, block_lanes, 0, queue.stream>>>(kernel, n);
}

inline cudaError_t load_tuned(Tag<kernels::electrode::NearProduct> /*kernel*/) {
    cudaFuncAttributes attributes{};
    return cudaFuncGetAttributes(&attributes, multiply_clusters<kernels::electrode::NearProduct>);
}

}  // namespace wavelane::cuda
