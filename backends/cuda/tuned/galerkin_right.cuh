#pragma once

// The first half of the Galerkin product: AP.

#include "cuda/queue.cuh"
#include "kernels/amg/prolongator.hpp"

namespace wavelane::cuda {

/// The rows of AP, with room for `width` aggregates each, and `modes` values for each aggregate.
struct RightProduct {
    static constexpr Index too_long = -1;
    Index* lengths;
    Index* aggregates;
    double* values;
    int width;
};

/// Each thread has a column of the table. The odd stride lets a warp read along it too.
inline constexpr int list_stride = warp_lanes + 1;
inline constexpr int right_product_warps = 2;

/// Sums one mode of a row of AP in a list, and returns its length.
__device__ inline Index sum_in_list(const kernels::Csr::Row& row, const kernels::Prolongator& p,
                                    int mode, Index* keys, double* sums, int width) {
    constexpr int sources = kernels::prolongator_width;
    constexpr int batch = 4;
    Index length = 0;
    for (Index first = 0; first < row.length; first += batch) {
        // All loads of a batch are under way before the first is needed.
        Index aggregates[batch][sources];
        double terms[batch][sources];
#pragma unroll
        for (int k = 0; k < batch; ++k) {
            const Index entry = min(first + k, row.length - 1);
            const Index j = row.column(entry);
            const double value = row.value(entry);
#pragma unroll
            for (int source = 0; source < sources; ++source) {
                aggregates[k][source] = p.row_sources(j).aggregates[source];
                terms[k][source] = value * p.row_weights(j)[source * p.modes + mode];
            }
        }
#pragma unroll
        for (int k = 0; k < batch; ++k) {
#pragma unroll
            for (int source = 0; source < sources; ++source) {
                const Index key = aggregates[k][source];
                if (first + k >= row.length || key == kernels::left_out) {
                    continue;
                }
                Index place = length;
                for (Index other = 0; other < length; ++other) {
                    place = keys[other * list_stride] == key ? other : place;
                }
                if (place == width) {
                    return RightProduct::too_long;
                }
                const double sum = place < length ? sums[place * list_stride] : 0;
                keys[place * list_stride] = key;
                sums[place * list_stride] = sum + terms[k][source];
                length = max(length, place + 1);
            }
        }
    }
    return length;
}

/// A thread takes one mode of one row, and the warp then stores its rows together.
template <int Warps>
__global__ void __launch_bounds__(Warps* warp_lanes)
    multiply_right(kernels::Csr matrix, kernels::Prolongator p, RightProduct out) {
    extern __shared__ double2 shared[];
    const int warp = threadIdx.x / warp_lanes;
    const int lane = threadIdx.x % warp_lanes;
    const int slots = out.width * list_stride;
    double* sums = reinterpret_cast<double*>(shared) + warp * slots;
    Index* keys =
        reinterpret_cast<Index*>(reinterpret_cast<double*>(shared) + Warps * slots) + warp * slots;
    const int rows = warp_lanes / p.modes;
    const Offset first_row = (Offset{blockIdx.x} * Warps + warp) * rows;
    const int own = lane / p.modes;
    const int mode = lane - own * p.modes;
    Index length = 0;
    if (own < rows && first_row + own < matrix.rows) {
        length = sum_in_list(matrix.row(static_cast<Index>(first_row + own)), p, mode, keys + lane,
                             sums + lane, out.width);
        if (mode == 0) {
            out.lengths[first_row + own] = length;
        }
    }
    __syncwarp();
    for (int row = 0; row < rows; ++row) {
        const Index count = __shfl_sync(whole_warp, length, row * p.modes);
        const Offset start = (first_row + row) * out.width;
        for (Index place = lane; place < count; place += warp_lanes) {
            out.aggregates[start + place] = keys[place * list_stride + row * p.modes];
        }
        for (Index place = own; place < count && own < rows; place += rows) {
            out.values[(start + place) * p.modes + mode] =
                sums[place * list_stride + row * p.modes + mode];
        }
    }
}

}  // namespace wavelane::cuda
