#pragma once

// Renumbering with half a warp to a row, so that each row is read and written in whole lines.

#include "cuda/launch.cuh"
#include "kernels/linalg/permute.hpp"

namespace wavelane::cuda {

inline constexpr int permuting_lanes = 16;

template <int Lanes>
__global__ void __launch_bounds__(block_lanes) permute_rows(kernels::PermuteRows kernel, Index n) {
    const auto tile =
        cooperative_groups::tiled_partition<Lanes>(cooperative_groups::this_thread_block());
    const Index i = blockIdx.x * (block_lanes / Lanes) + threadIdx.x / Lanes;
    if (i >= n) {
        return;
    }
    const kernels::Csr::Row row = kernel.matrix.row(kernel.order[i]);
    const Index lane = tile.thread_rank();
    const auto new_column = [&](Index k) {
        return k < row.length ? kernel.places[row.column(k)] : INT32_MAX;
    };
    for (Index first = 0; first < row.length; first += Lanes) {
        const Index own = new_column(first + lane);
        Index rank = 0;
        for (Index others = 0; others < row.length; others += Lanes) {
            const Index other = others == first ? own : new_column(others + lane);
            for (int source = 0; source < Lanes; ++source) {
                rank += tile.shfl(other, source) < own ? 1 : 0;
            }
        }
        if (first + lane < row.length) {
            kernel.columns[kernel.offsets[i] + rank] = own;
            kernel.values[kernel.offsets[i] + rank] = row.values[first + lane];
        }
    }
}

inline void launch_tuned(const Queue& queue, const kernels::PermuteRows& kernel, Index n) {
    const int blocks = (n - 1) / (block_lanes / permuting_lanes) + 1;
    permute_rows<permuting_lanes><<<blocks, block_lanes, 0, queue.stream>>>(kernel, n);
}

inline cudaError_t load_tuned(Tag<kernels::PermuteRows> /*kernel*/) {
    cudaFuncAttributes attributes{};
    return cudaFuncGetAttributes(&attributes, permute_rows<permuting_lanes>);
}

}  // namespace wavelane::cuda
