#pragma once

// A sparse product in which some lanes of a warp merge a row together (Gremse, Höfter, Schwen,
// Kiessling and Naumann, 2015). Each follows one row of the right matrix, and in each step they
// agree on the lowest column and add up its terms in a fixed order.

#include "cuda/launch.cuh"
#include "kernels/linalg/sparse_product.hpp"

namespace wavelane::cuda {

/// A lane's place in the one row that it follows in registers.
struct FollowedRow {
    const Index* columns = nullptr;
    const double* values = nullptr;
    Index left = 0;
    double factor = 0;
    Index column = kernels::RowMerge::finished;

    __device__ void look() { column = left > 0 ? *columns : kernels::RowMerge::finished; }

    template <bool Fills>
    __device__ double take() {
        const double term = Fills ? factor * *values++ : 0;
        ++columns;
        --left;
        look();
        return term;
    }
};

/// Lanes share out the entries beyond their first, and each merges its share through a heap.
template <int Lanes, bool Fills>
__global__ void __launch_bounds__(block_lanes) merge_rows(kernels::MultiplyRows kernel, Index n) {
    constexpr Index finished = kernels::RowMerge::finished;
    const int lane = threadIdx.x % Lanes;
    const Index i = blockIdx.x * (block_lanes / Lanes) + threadIdx.x / Lanes;
    const kernels::Csr::Row row = i < n ? kernel.left.row(i) : kernels::Csr::Row{};

    FollowedRow followed;
    if (lane < row.length) {
        const kernels::Csr::Row other = kernel.right.row(row.column(lane));
        followed = {other.columns, other.values, other.length, row.value(lane) * other.scale};
        followed.look();
    }
    const Index share = (row.length - 1) / Lanes;
    const Index first = min(Lanes + lane * share, row.length);
    kernels::RowMerge rest(
        {row.columns + first, row.values + first, min(share, row.length - first), row.scale},
        kernel.right, kernel.cursors + (row.columns - kernel.left.columns) + first);

    Offset entry = Fills && i < n ? kernel.offsets[i] : 0;
    // The whole warp stays in the loop, so that its rows keep in step.
    while (__any_sync(whole_warp, min(followed.column, rest.column()) != finished)) {
        Index column = min(followed.column, rest.column());
        for (int distance = Lanes / 2; distance > 0; distance /= 2) {
            column = min(column, __shfl_xor_sync(whole_warp, column, distance));
        }
        const bool live = column != finished;
        double sum = live && followed.column == column ? followed.take<Fills>() : 0;
        sum += live && rest.column() == column ? rest.take() : 0;
        if constexpr (Fills) {
            for (int distance = Lanes / 2; distance > 0; distance /= 2) {
                sum += __shfl_xor_sync(whole_warp, sum, distance);
            }
            if (live && lane == 0) {
                kernel.columns[entry] = column;
                kernel.values[entry] = sum;
            }
        }
        entry += live ? 1 : 0;
    }
    if (!Fills && i < n && lane == 0) {
        kernel.offsets[i] = entry;
    }
}

/// Takes the fewest lanes that leave most rows no entry for the heaps.
template <int Lanes = 4>
void launch_merge(const Queue& queue, const kernels::MultiplyRows& kernel, Index n) {
    if constexpr (Lanes < warp_lanes) {
        if (8 * kernel.left.nonzeros > Offset{7} * Lanes * n) {
            return launch_merge<2 * Lanes>(queue, kernel, n);
        }
    }
    const auto merge =
        kernel.columns != nullptr ? merge_rows<Lanes, true> : merge_rows<Lanes, false>;
    merge<<<(n - 1) / (block_lanes / Lanes) + 1, block_lanes, 0, queue.stream>>>(kernel, n);
}

inline void launch_tuned(const Queue& queue, const kernels::MultiplyRows& kernel, Index n) {
    launch_merge(queue, kernel, n);
}

template <int Lanes = 4>
cudaError_t load_merge() {
    cudaFuncAttributes attributes{};
    cudaError_t error = cudaFuncGetAttributes(&attributes, merge_rows<Lanes, false>);
    error =
        error == cudaSuccess ? cudaFuncGetAttributes(&attributes, merge_rows<Lanes, true>) : error;
    if constexpr (Lanes < warp_lanes) {
        return error == cudaSuccess ? load_merge<2 * Lanes>() : error;
    } else {
        return error;
    }
}

inline cudaError_t load_tuned(Tag<kernels::MultiplyRows> /*kernel*/) {
    return load_merge();
}

}  // namespace wavelane::cuda
