#pragma once

// How Shape::window maps onto each launch form.

#include "fpga/line_buffer.hpp"
#include "image.hpp"
#include "kernels/heat/window.hpp"
#include "names.hpp"

namespace wavelane::dpcpp {

inline constexpr int window_lanes = WAVELANE_HEAT_LANES;

#ifdef WAVELANE_SINGLE_TASK

inline constexpr int chained_steps = WAVELANE_HEAT_STEPS;
inline constexpr int strip_columns = WAVELANE_HEAT_WIDTH;
inline constexpr int strip_blocks = strip_columns / window_lanes;
inline constexpr int strip_halo = (chained_steps + window_lanes - 1) / window_lanes * window_lanes;
static_assert(strip_columns % window_lanes == 0 && strip_columns > 2 * strip_halo,
              "WAVELANE_FPGA_HEAT_WIDTH must be a multiple of the lanes, and over twice the steps");

/// Streams a strip through a chain of line buffers, so that memory is crossed once for all steps.
/// Stages beyond the pass's steps hand their input on.
template <class Pass>
[[gnu::always_inline]] inline void stream_strip(const Pass& pass, Index left) {
    using Stage = fpga::LineBuffer<window_lanes, strip_blocks>;
    const kernels::PaddedGrid grid = pass.grid;
    Stage stages[chained_steps];
    Index y = 0;
    int place = 0;
    // One flat loop, so that the pipeline does not drain at the end of a row.
    for (Index cycle = 0; cycle < (grid.rows + pass.steps) * strip_blocks; ++cycle) {
        const Index x = left + place * window_lanes;
        typename Stage::Block block;
#pragma unroll
        for (int k = 0; k < window_lanes; ++k) {
            block[k] =
                grid.has_row(y) && grid.has_column(x + k) ? pass.from[y * grid.pitch() + x + k] : 0;
        }
#pragma unroll
        for (int step = 0; step < chained_steps; ++step) {
            const auto next = stages[step].slide(pass.rule, place, block);
#pragma unroll
            for (int k = 0; k < window_lanes; ++k) {
                const double value =
                    grid.has_row(y - step - 1) && grid.has_column(x + k) ? next[k] : 0;
                block[k] = step < pass.steps ? value : block[k];
            }
        }
        const bool yields =
            y >= pass.steps && x >= left + strip_halo && x < left + strip_columns - strip_halo;
#pragma unroll
        for (int k = 0; k < window_lanes; ++k) {
            if (yields && x + k < grid.pitch()) {
                pass.to[(y - pass.steps) * grid.pitch() + x + k] = block[k];
            }
        }
        y += place + 1 == strip_blocks ? 1 : 0;
        place = place + 1 == strip_blocks ? 0 : place + 1;
    }
}

template <kernels::WindowKernel Kernel>
void launch(Queue& queue, const Kernel& kernel, Index /*n*/) {
    kernels::for_each_pass(
        kernel, chained_steps, [&](const kernels::WindowPass<decltype(kernel.rule)>& arguments) {
            queue.commands.single_task<Name<Kernel>>(
                [arguments, from = arguments.from, to = arguments.to]() DISTINCT_POINTERS {
                    auto pass = arguments;
                    pass.from = from;
                    pass.to = to;
                    for (Index x = 0; x < pass.grid.pitch(); x += strip_columns - 2 * strip_halo) {
                        stream_strip(pass, x - strip_halo);
                    }
                });
        });
}

#else

/// A pass for each step, and a work-item for each point.
template <kernels::WindowKernel Kernel>
void launch(Queue& queue, const Kernel& kernel, Index /*n*/) {
    constexpr std::size_t group_columns = 128;
    const std::size_t groups = (kernel.grid.pitch() - 1) / group_columns + 1;
    const sycl::nd_range<1> range(kernel.grid.rows * groups * group_columns, group_columns);
    kernels::for_each_pass(
        kernel, 1, [&](const kernels::WindowPass<decltype(kernel.rule)>& arguments) {
            queue.commands.parallel_for<Name<Kernel>>(
                range,
                [arguments, groups, from = arguments.from, to = arguments.to](sycl::nd_item<1> item)
                    DISTINCT_POINTERS SIMD_WORK_ITEMS(window_lanes)
                        [[sycl::reqd_work_group_size(group_columns)]] {
                            auto pass = arguments;
                            pass.from = from;
                            pass.to = to;
                            const auto x = static_cast<Index>(
                                item.get_group(0) % groups * group_columns + item.get_local_id(0));
                            if (x < pass.grid.pitch()) {
                                pass(x, static_cast<Index>(item.get_group(0) / groups));
                            }
                        });
        });
}

#endif

}  // namespace wavelane::dpcpp
