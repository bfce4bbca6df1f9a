#pragma once

// A thread for each atom leaves most of a large card idle, and each thread waiting on its loads.
// These give a row several threads.

#include "cuda/launch.cuh"
#include "kernels/electrode/clusters.hpp"

namespace wavelane::cuda {

/// A warp takes a cluster, four entries at a time.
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

template <class Stored>
void launch_tuned(const Queue& queue, const kernels::electrode::ClusterProduct<Stored>& kernel,
                  Index n) {
    const int blocks = (n - 1) / (block_warps * kernels::electrode::cluster) + 1;
    multiply_clusters<<<blocks, block_lanes, 0, queue.stream>>>(kernel, n);
}

template <class Stored>
cudaError_t load_tuned(Tag<kernels::electrode::ClusterProduct<Stored>> /*kernel*/) {
    cudaFuncAttributes attributes{};
    return cudaFuncGetAttributes(&attributes,
                                 multiply_clusters<kernels::electrode::ClusterProduct<Stored>>);
}

/// A thread for each row of the clusters in which an atom has entries.
template <class Kernel>
__global__ void __launch_bounds__(block_lanes) multiply_transposed(Kernel kernel, Index n) {
    using kernels::electrode::cluster;
    const Index i = blockIdx.x * (block_lanes / cluster) + threadIdx.x / cluster;
    double sum = 0;
    if (i < n) {
        kernel.template add_entries<1>(i, threadIdx.x % cluster, &sum);
    }
    for (int distance = cluster / 2; distance > 0; distance /= 2) {
        sum += __shfl_down_sync(whole_warp, sum, distance);
    }
    if (i < n && threadIdx.x % cluster == 0) {
        kernel.y[i] = sum;
    }
}

inline void launch_tuned(const Queue& queue, const kernels::electrode::TransposedFactor& kernel,
                         Index n) {
    const int blocks = (n - 1) / (block_lanes / kernels::electrode::cluster) + 1;
    multiply_transposed<<<blocks, block_lanes, 0, queue.stream>>>(kernel, n);
}

inline cudaError_t load_tuned(Tag<kernels::electrode::TransposedFactor> /*kernel*/) {
    cudaFuncAttributes attributes{};
    return cudaFuncGetAttributes(&attributes,
                                 multiply_transposed<kernels::electrode::TransposedFactor>);
}

}  // namespace wavelane::cuda
