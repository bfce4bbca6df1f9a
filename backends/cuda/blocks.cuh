#pragma once

// How Shape::blocks maps onto a CUDA grid: a launch for each sweep, and a thread for each column.

#include "cuda/launch.cuh"
#include "kernels/amr/sweep.hpp"

namespace wavelane::cuda {

inline int whole_warps(int lanes) {
    return (lanes + warp_lanes - 1) / warp_lanes * warp_lanes;
}

/// Leaves each warp's sum in `by_warp`.
__device__ inline void add_within_warps(double value, double* by_warp) {
    for (int distance = warp_lanes / 2; distance > 0; distance /= 2) {
        value += __shfl_down_sync(whole_warp, value, distance);
    }
    if (threadIdx.x % warp_lanes == 0) {
        by_warp[threadIdx.x / warp_lanes] = value;
    }
}

__device__ inline double add_warps(const double* by_warp) {
    double sum = 0;
    for (unsigned warp = 0; warp < blockDim.x / warp_lanes; ++warp) {
        sum += by_warp[warp];
    }
    return sum;
}

/// Runs `update(tile, column)` for this thread's column, and adds up the piece if that is wanted.
/// The grid has the tiles along x, and their pieces along y.
template <class Update>
__device__ __forceinline__ void run_piece(const kernels::amr::Sweep& sweep, const Update& update) {
    __shared__ double by_warp[kernels::amr::Sweep::piece_columns / warp_lanes];
    const auto item = static_cast<Index>(blockIdx.x);
    const auto column = static_cast<int>(blockIdx.y * blockDim.x + threadIdx.x);
    const double sum = column < sweep.columns() ? update(sweep.tile(item), column) : 0;
    if (sweep.sums != nullptr) {
        add_within_warps(sum, by_warp);
        __syncthreads();
        if (threadIdx.x == 0) {
            sweep.sums_of(item)[blockIdx.y] = add_warps(by_warp);
        }
    }
}

static __global__ void __launch_bounds__(kernels::amr::Sweep::piece_columns)
    run_columns(const kernels::amr::Sweep sweep) {
    run_piece(sweep, [&](const kernels::amr::Tile& tile, int column) {
        return sweep.update(tile, column);
    });
}

inline void launch_pieces(const Queue& queue, void (*function)(kernels::amr::Sweep),
                          const kernels::amr::Sweep& sweep, Index n) {
    const int lanes = whole_warps((sweep.columns() - 1) / sweep.pieces() + 1);
    function<<<dim3(n, sweep.pieces()), lanes, 0, queue.stream>>>(sweep);
}

inline void launch_portable(const Queue& queue, const kernels::amr::Sweep& sweep, Index n) {
    launch_pieces(queue, run_columns, sweep, n);
}

inline void launch_portable(const Queue& queue, const kernels::amr::Stages& stages, Index n) {
    stages.for_each_sweep(
        0, 0, [&](const kernels::amr::Sweep& sweep) { launch_portable(queue, sweep, n); });
}

}  // namespace wavelane::cuda
