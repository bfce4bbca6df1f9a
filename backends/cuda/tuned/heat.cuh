#pragma once

#include <utility>

#include "cuda/launch.cuh"
#include "kernels/heat/steps.hpp"

namespace wavelane::cuda {

using HeatPass = kernels::WindowPass<kernels::HeatRule>;

/// One step more, and a thread's rows no longer fit its registers.
inline constexpr int deepest_pass = 10;
inline constexpr int lane_columns = 4;
inline constexpr int strip_block_lanes = 64;

/// Columns at each side of a warp's strip that a pass spoils, in whole lanes.
constexpr int strip_halo(int steps) {
    return (steps + lane_columns - 1) / lane_columns * lane_columns;
}
constexpr int strip_yield(int steps) {
    return warp_lanes * lane_columns - 2 * strip_halo(steps);
}

/// One lane's share of a strip that a warp streams down (3.5D blocking; Nguyen et al., 2010). Each
/// step keeps two rows in registers, and takes its side neighbours by shuffle.
template <int Steps>
class StripLane {
    using Row = std::array<double, lane_columns>;
    using Rows = std::array<Row, Steps>;

public:
    __device__ StripLane(const HeatPass& pass, Index strip) : pass_(pass) {
        const int column = threadIdx.x % warp_lanes * lane_columns - strip_halo(Steps);
        x_ = strip * strip_yield(Steps) + column;
        in_grid_ = x_ >= 0 && x_ < pass.grid.pitch();
        writes_ = in_grid_ && column >= 0 && column < strip_yield(Steps);
    }

    __device__ void sweep(Index first, Index end) {
        const auto [columns, rows] = pass_.grid;
        const bool beside_boundary = __any_sync(whole_warp, x_ < 0 || x_ + lane_columns > columns);

        incoming_ = load(first - Steps);
        for (Index y = first - Steps; y < end + Steps; y += 2) {
            // After two rows the registers are back in their roles, which saves moving them.
            if (beside_boundary || y < Steps || y + 2 > rows) {
                advance<true>(y, even_, odd_, first, end);
                advance<true>(y + 1, odd_, even_, first, end);
            } else {
                advance<false>(y, even_, odd_, first, end);
                advance<false>(y + 1, odd_, even_, first, end);
            }
        }
    }

private:
    __device__ Row load(Index y) const {
        constexpr Index rows_ahead = 4;
        if (!in_grid_ || !pass_.grid.has_row(y)) {
            return {};
        }
        const Index pitch = pass_.grid.pitch();
        const auto* at = reinterpret_cast<const double2*>(pass_.from + (y * pitch + x_));
        if (y + rows_ahead < pass_.grid.rows) {
            asm volatile("prefetch.global.L2 [%0];" ::"l"(at + rows_ahead * pitch / 2));
        }
        const double2 low = __ldg(at);
        const double2 high = __ldg(at + 1);
        return {low.x, low.y, high.x, high.y};
    }

    __device__ static Row begin(const Row& centre, const Row& south) {
        const double west = __shfl_up_sync(whole_warp, centre[lane_columns - 1], 1);
        const double east = __shfl_down_sync(whole_warp, centre[0], 1);
        Row begun;
#pragma unroll
        for (int k = 0; k < lane_columns; ++k) {
            begun[k] =
                kernels::HeatRule::begin(centre[k], k > 0 ? centre[k - 1] : west,
                                         k + 1 < lane_columns ? centre[k + 1] : east, south[k]);
        }
        return begun;
    }

    /// Takes row y in, and gives row y − Steps out. A step's new row replaces its oldest.
    template <bool Masked>
    __device__ __forceinline__ void advance(Index y, Rows& oldest, const Rows& centres, Index first,
                                            Index end) {
        Row begun = begin(centres[0], oldest[0]);
        Row north = incoming_;
        incoming_ = load(y + 1);
#pragma unroll
        for (int step = 0; step < Steps; ++step) {
            const Row own = begun;
            if (step + 1 < Steps) {
                begun = begin(centres[step + 1], oldest[step + 1]);
            }
            oldest[step] = north;
            const Index inside =
                in_grid_ && pass_.grid.has_row(y - step - 1) ? pass_.grid.columns - x_ : 0;
#pragma unroll
            for (int k = 0; k < lane_columns; ++k) {
                const double value = pass_.rule.finish(centres[step][k], own[k], north[k]);
                north[k] = !Masked || k < inside ? value : 0;
            }
        }
        if (writes_ && y - Steps >= first && y - Steps < end) {
            auto* at =
                reinterpret_cast<double2*>(pass_.to + ((y - Steps) * pass_.grid.pitch() + x_));
            at[0] = {north[0], north[1]};
            at[1] = {north[2], north[3]};
        }
    }

    const HeatPass& pass_;
    Index x_;
    bool in_grid_;
    bool writes_;
    Row incoming_;
    Rows even_{};
    Rows odd_{};
};

template <int Steps>
__global__ void __launch_bounds__(strip_block_lanes)
    run_strips(const __grid_constant__ HeatPass pass, Index strips, Index rows) {
    const Index warp = (blockIdx.x * strip_block_lanes + threadIdx.x) / warp_lanes;
    if (const Index first = warp / strips * rows; first < pass.grid.rows) {
        StripLane<Steps>(pass, warp % strips).sweep(first, min(first + rows, pass.grid.rows));
    }
}

struct StripCode {
    void (*function)(HeatPass, Index, Index);
    int warps_per_multiprocessor;
};

template <int... Fewer>
auto load_strip_code(std::integer_sequence<int, Fewer...> /*depths*/) {
    std::array codes{StripCode{run_strips<Fewer + 1>, 0}...};
    for (StripCode& code : codes) {
        int blocks = 1;
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, code.function, strip_block_lanes, 0);
        code.warps_per_multiprocessor = blocks * strip_block_lanes / warp_lanes;
    }
    return codes;
}

inline const StripCode& strip_code(int steps) {
    static const auto codes = load_strip_code(std::make_integer_sequence<int, deepest_pass>());
    return codes[steps - 1];
}

/// Strips are cut into as many pieces as can run at once, since each piece repeats some rows.
inline void launch_tuned(const Queue& queue, const kernels::HeatSteps& kernel, Index /*n*/) {
    kernels::for_each_pass(kernel, deepest_pass, [&](const HeatPass& pass) {
        const StripCode& code = strip_code(pass.steps);
        const Index height = pass.grid.rows;
        const Index strips = (pass.grid.pitch() - 1) / strip_yield(pass.steps) + 1;
        const Index pieces =
            std::max(1, code.warps_per_multiprocessor * queue.multiprocessors / strips);
        const Index rows = std::max((height - 1) / pieces + 1, pass.steps);
        const Index lanes = ((height - 1) / rows + 1) * strips * warp_lanes;
        code.function<<<(lanes - 1) / strip_block_lanes + 1, strip_block_lanes, 0, queue.stream>>>(
            pass, strips, rows);
    });
}

inline cudaError_t load_tuned(Tag<kernels::HeatSteps> /*kernel*/) {
    strip_code(1);
    return cudaGetLastError();
}

inline constexpr int cells_in_flight = 4;

/// A thread asks for several table entries, and then all their values, before it stores any.
template <class Distance>
__global__ void __launch_bounds__(block_lanes)
    run_cells(kernels::HeatTableStep<Distance> kernel, Index n) {
    const Index first = blockIdx.x * block_lanes * cells_in_flight + threadIdx.x;
    std::array<double, cells_in_flight> values;
#pragma unroll
    for (int k = 0; k < cells_in_flight; ++k) {
        const Index i = min(first + k * block_lanes, n - 1);
        values[k] = kernel.next(i, kernel.table[i]);
    }
#pragma unroll
    for (int k = 0; k < cells_in_flight; ++k) {
        if (first + k * block_lanes < n) {
            kernel.to[first + k * block_lanes] = values[k];
        }
    }
}

template <class Distance>
void launch_tuned(const Queue& queue, const kernels::HeatTableStep<Distance>& kernel, Index n) {
    run_cells<<<(n - 1) / (block_lanes * cells_in_flight) + 1, block_lanes, 0, queue.stream>>>(
        kernel, n);
}

template <class Distance>
cudaError_t load_tuned(Tag<kernels::HeatTableStep<Distance>> /*kernel*/) {
    cudaFuncAttributes attributes{};
    return cudaFuncGetAttributes(&attributes, run_cells<Distance>);
}

}  // namespace wavelane::cuda
