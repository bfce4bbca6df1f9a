#pragma once

// How Shape::pairs maps onto each launch form. A kernel's lanes are copies of its term, which take
// consecutive columns in one turn of the loop.

#include "fpga/accumulator.hpp"
#include "fpga/task.hpp"
#include "kernels/electrode/direct.hpp"

namespace wavelane::dpcpp {

template <class Kernel>
inline constexpr int pair_lanes = WAVELANE_WAVE_LANES;
template <>
inline constexpr int pair_lanes<kernels::electrode::ShortRange> = WAVELANE_SHORT_RANGE_LANES;
template <>
inline constexpr int pair_lanes<kernels::electrode::ZeroWave> = WAVELANE_ZERO_WAVE_LANES;

template <class Kernel, class Row>
[[gnu::always_inline]] inline auto sum_turn(const Kernel& kernel, const Row& row, Index first) {
    typename Kernel::Value sums{};
#pragma unroll
    for (int lane = 0; lane < pair_lanes<Kernel>; ++lane) {
        if (first + lane < kernel.columns() &&
            kernels::electrode::reaches(kernel, row, first + lane)) {
            sums = Kernel::join(sums, kernel.term(row, first + lane));
        }
    }
    return sums;
}

template <kernels::electrode::PairSum Kernel>
void launch(Queue& queue, const Kernel& arguments, Index n) {
#ifdef WAVELANE_SINGLE_TASK
    fpga::run_task(queue, arguments, [n](const Kernel& kernel) {
        INDEPENDENT_ITERATIONS for (Index i = 0; i < n; ++i) {
            const auto row = kernel.row(i);
            fpga::RotatingAccumulator<typename Kernel::Value, WAVELANE_ACCUMULATOR_DEPTH> sums;
            for (Index first = 0; first < kernel.columns(); first += pair_lanes<Kernel>) {
                sums.rotate(Kernel::join(sums.oldest(), sum_turn(kernel, row, first)));
            }
            kernel.finish(i, sums.template drain<Kernel>());
        }
    });
#else
    const sycl::nd_range<1> range((std::size_t{1} + n / group_lanes) * group_lanes, group_lanes);
    queue.commands.parallel_for<Name<Kernel> >(
        range, [kernel = arguments, n](sycl::nd_item<1> item) {
            if (const auto i = static_cast<Index>(item.get_global_id(0)); i < n) {
                const auto row = kernel.row(i);
                typename Kernel::Value sums{};
                for (Index first = 0; first < kernel.columns(); first += pair_lanes<Kernel>) {
                    sums = Kernel::join(sums, sum_turn(kernel, row, first));
                }
                kernel.finish(i, sums);
            }
        });
#endif
}

}  // namespace wavelane::dpcpp
