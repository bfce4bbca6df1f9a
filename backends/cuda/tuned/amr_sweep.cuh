#pragma once

// Index arithmetic limits a sweep, so the kernels are also compiled for the 7-point stencil on
// cubes of the usual sizes, where most of it folds away.

#include <algorithm>
#include <array>
#include <utility>

#include "cuda/blocks.cuh"

namespace wavelane::cuda {

/// Half the side of each such cube. 0 stands for any block and any stencil.
using CubeHalves = std::integer_sequence<int, 0, 2, 3, 4, 5, 6, 8>;

/// The place among CubeHalves that serves a launch.
template <int... Half>
int cube_of(const kernels::amr::BlockShape& block, kernels::amr::Stencil stencil,
            std::integer_sequence<int, Half...> /*halves*/) {
    constexpr std::array halves{Half...};
    const auto found = std::find(halves.begin(), halves.end(), block.half_x);
    const bool is_cube = block.half_x == block.half_y && block.half_x == block.half_z;
    return is_cube && stencil.axes == kernels::amr::all_axes && found != halves.end()
               ? static_cast<int>(found - halves.begin())
               : 0;
}

/// This limits a thread to 64 registers.
inline constexpr int least_resident_pieces = 4;

template <int Half, bool MayBeGiven>
__global__ void __launch_bounds__(kernels::amr::Sweep::piece_columns, least_resident_pieces)
    run_cube_columns(kernels::amr::Sweep sweep) {
    if constexpr (Half > 0) {
        sweep.block = {Half, Half, Half};
        sweep.stencil.axes = kernels::amr::all_axes;
    }
    run_piece(sweep, [&](const kernels::amr::Tile& tile, int column) {
        // Main memory then works while the links are followed.
        constexpr int most_prefetched = 8;
        for (int i = 0; i < min(sweep.block.half_x, most_prefetched); ++i) {
            asm volatile(
                "prefetch.global.L2 [%0];" ::"l"(tile.cells + column + i * sweep.columns()));
        }
        bool finer = false;
        for (int face = 2; face < kernels::amr::faces; ++face) {
            finer |= tile.links[face].across == kernels::amr::Across::finer;
        }
        return finer ? sweep.update<true, MayBeGiven>(tile, column)
                     : sweep.update<false, MayBeGiven>(tile, column);
    });
}

/// Those for given ghosts follow the others, which are 4% quicker without that case.
template <int... Half>
auto column_functions(std::integer_sequence<int, Half...> /*halves*/) {
    return std::array{&run_cube_columns<Half, false>..., &run_cube_columns<Half, true>...};
}

inline void launch_tuned(const Queue& queue, const kernels::amr::Sweep& sweep, Index n) {
    const int cube = cube_of(sweep.block, sweep.stencil, CubeHalves{});
    const std::size_t first = sweep.given.values != nullptr ? CubeHalves::size() : 0;
    launch_pieces(queue, column_functions(CubeHalves{})[first + cube], sweep, n);
}

inline cudaError_t load_tuned(Tag<kernels::amr::Sweep> /*kernel*/) {
    cudaError_t error = cudaSuccess;
    for (const auto function : column_functions(CubeHalves{})) {
        cudaFuncAttributes attributes{};
        error = error == cudaSuccess ? cudaFuncGetAttributes(&attributes, function) : error;
    }
    return error;
}

}  // namespace wavelane::cuda
