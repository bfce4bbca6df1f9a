#pragma once

// How Shape::pairs maps onto a CUDA grid.

#include "cuda/launch.cuh"
#include "kernels/electrode/pairs.hpp"

namespace wavelane::cuda {

/// `lanes` neighbouring threads share a row, and take its columns in turn.
template <class Kernel>
__global__ void __launch_bounds__(block_lanes)
    sum_along_columns(Kernel kernel, Index n, int lanes) {
    const Index i = blockIdx.x * (block_lanes / lanes) + threadIdx.x / lanes;
    const int lane = threadIdx.x % lanes;
    typename Kernel::Value sums{};
    if (i < n) {
        sums = kernels::electrode::sum_columns(kernel, i, lane, lanes);
    }
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
        sums = Kernel::join(sums, shuffle_down(sums, distance));
    }
    if (i < n && lane == 0) {
        kernel.finish(i, sums);
    }
}

/// A block takes a few neighbouring rows, and its threads share out the columns of each.
inline constexpr int rows_in_block = 8;

template <class Kernel>
__global__ void __launch_bounds__(block_lanes) sum_along_rows(Kernel kernel, Index n) {
    __shared__ typename Kernel::Value parts[block_lanes];
    const Index i = blockIdx.x * rows_in_block + threadIdx.x % rows_in_block;
    if (i < n) {
        parts[threadIdx.x] = kernels::electrode::sum_columns(kernel, i, threadIdx.x / rows_in_block,
                                                             block_lanes / rows_in_block);
    }
    __syncthreads();
    if (i < n && threadIdx.x < rows_in_block) {
        typename Kernel::Value sums{};
        for (int part = threadIdx.x; part < block_lanes; part += rows_in_block) {
            sums = Kernel::join(sums, parts[part]);
        }
        kernel.finish(i, sums);
    }
}

template <kernels::electrode::PairSum Kernel>
void launch_portable(const Queue& queue, const Kernel& kernel, Index n) {
    if (n == 0) {
        return;
    }
    if constexpr (Kernel::contiguous == kernels::electrode::Contiguous::columns) {
        const auto columns = static_cast<unsigned>(std::min(kernel.columns(), warp_lanes));
        const auto lanes = static_cast<int>(std::bit_ceil(columns));
        sum_along_columns<<<(n - 1) / (block_lanes / lanes) + 1, block_lanes, 0, queue.stream>>>(
            kernel, n, lanes);
    } else {
        sum_along_rows<<<(n - 1) / rows_in_block + 1, block_lanes, 0, queue.stream>>>(kernel, n);
    }
}

template <kernels::electrode::PairSum Kernel>
cudaError_t load_portable(Tag<Kernel> /*kernel*/) {
    cudaFuncAttributes attributes{};
    if constexpr (Kernel::contiguous == kernels::electrode::Contiguous::columns) {
        return cudaFuncGetAttributes(&attributes, sum_along_columns<Kernel>);
    } else {
        return cudaFuncGetAttributes(&attributes, sum_along_rows<Kernel>);
    }
}

}  // namespace wavelane::cuda
