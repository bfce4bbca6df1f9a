#pragma once

// PᵀAP as two products, Pᵀ(AP), each summed in a fixed order and without atomic additions. That
// takes half of the portable body's terms, and a twentieth with six modes. A row that outgrows its
// table is left to the portable body.

#include "cuda/launch.cuh"
#include "cuda/tuned/galerkin_left.cuh"

namespace wavelane::cuda {

inline constexpr std::size_t table_entry_bytes = sizeof(double) + sizeof(Index);
/// A matrix whose AP would take more of the card than this leaves too little for it.
inline constexpr std::size_t card_over_scratch = 8;

/// What suits the rows of a level. The sizes hold every row of the generators' meshes and of their
/// coarse levels, and the lanes were timed on an H100.
struct GalerkinSizes {
    int width;  ///< Of a row of AP.
    int lanes;
    int table_size;

    static GalerkinSizes of(const kernels::Csr& matrix, const kernels::Prolongator& p) {
        const Offset neighbours = matrix.nonzeros / std::max(matrix.rows, 1) / p.block;
        if (p.modes > 1) {
            return {neighbours < 30 ? 28 : 48, warp_lanes, 1024};
        }
        if (neighbours < 8) {
            return {16, 8, neighbours < 6 ? 64 : 128};
        }
        return neighbours < 30 ? GalerkinSizes{28, 16, 128} : GalerkinSizes{48, warp_lanes, 256};
    }
};

template <class Kernel>
__global__ void finish_left_over(Kernel kernel, const Index* left_over) {
    for (Index k = blockIdx.x; k < left_over[0]; k += gridDim.x) {
        kernel(BlockGroup{}, left_over[1 + k]);
        __syncthreads();
    }
}

inline void launch_right(const Queue& queue, const kernels::Csr& matrix,
                         const kernels::Prolongator& p, const RightProduct& right) {
    constexpr int warps = right_product_warps;
    const int blocks = (matrix.rows - 1) / (warps * (warp_lanes / p.modes)) + 1;
    const std::size_t bytes = warps * right.width * list_stride * table_entry_bytes;
    multiply_right<warps><<<blocks, warps * warp_lanes, bytes, queue.stream>>>(matrix, p, right);
}

template <int Lanes = 8>
void launch_left(const Queue& queue, const kernels::GalerkinProduct& kernel,
                 const RightProduct& right, const GalerkinSizes& sizes, Index* left_over) {
    if constexpr (Lanes < warp_lanes) {
        if (sizes.lanes > Lanes) {
            return launch_left<2 * Lanes>(queue, kernel, right, sizes, left_over);
        }
    }
    constexpr int threads = 2 * warp_lanes;
    constexpr int tables = threads / Lanes;
    const std::size_t bytes =
        tables * (sizes.table_size + RowTable<Lanes>::padding) * table_entry_bytes;
    multiply_left<Lanes><<<(kernel.coarse_rows - 1) / tables + 1, threads, bytes, queue.stream>>>(
        kernel, right, sizes.table_size, left_over);
}

inline void launch_tuned(const Queue& queue, const kernels::GalerkinProduct& kernel, Index n) {
    const kernels::Csr& matrix = kernel.matrix;
    const kernels::Prolongator& p = kernel.restriction.prolongator;
    const GalerkinSizes sizes = GalerkinSizes::of(matrix, p);
    const Offset slots = Offset{matrix.rows} * sizes.width;
    const std::size_t bytes =
        slots * p.modes * sizeof(double) + (slots + matrix.rows + n + 1) * sizeof(Index);
    // The choice must not depend on what is free, since the two ways round differently.
    if (n == 0 || matrix.rows == 0 || bytes > queue.memory_bytes / card_over_scratch) {
        launch_portable(queue, kernel, n);
        return;
    }
    void* memory = nullptr;
    if (cudaMallocFromPoolAsync(&memory, bytes, queue.pool, queue.stream) != cudaSuccess) {
        return;  // The backend finds the error.
    }
    auto* values = static_cast<double*>(memory);
    auto* aggregates = reinterpret_cast<Index*>(values + slots * p.modes);
    const RightProduct right{aggregates + slots, aggregates, values, sizes.width};
    Index* left_over = right.lengths + matrix.rows;
    cudaMemsetAsync(left_over, 0, sizeof(Index), queue.stream);
    launch_right(queue, matrix, p, right);
    launch_left(queue, kernel, right, sizes, left_over);
    finish_left_over<<<max_blocks_per_multiprocessor * queue.multiprocessors, kernel.lanes,
                       kernel.scratch_bytes(), queue.stream>>>(kernel, left_over);
    cudaFreeAsync(memory, queue.stream);
}

inline cudaError_t load_tuned(Tag<kernels::GalerkinProduct> /*kernel*/) {
    cudaFuncAttributes attributes{};
    cudaError_t error = cudaSuccess;
    const auto load = [&](auto... functions) {
        ((error = error == cudaSuccess ? cudaFuncGetAttributes(&attributes, functions) : error),
         ...);
    };
    load(multiply_right<right_product_warps>, multiply_left<8>, multiply_left<16>,
         multiply_left<warp_lanes>, finish_left_over<kernels::GalerkinProduct>);
    return error;
}

}  // namespace wavelane::cuda
