#pragma once

// How each launch shape maps onto one pipelined loop.

#include <array>

#include "fpga/accumulator.hpp"
#include "kernels/linalg/sliced.hpp"
#include "kernels/linalg/vector.hpp"
#include "serial.hpp"

namespace wavelane::dpcpp {

/// Items that enter the pipeline in a cycle.
inline constexpr int vector_unroll = WAVELANE_VECTOR_UNROLL;
inline constexpr int matrix_unroll = WAVELANE_MATRIX_UNROLL;
/// At least the cycles that an addition takes.
inline constexpr int accumulator_depth = WAVELANE_ACCUMULATOR_DEPTH;

template <class Kernel>
[[gnu::always_inline]] inline void run_indices(const Kernel& kernel, Index n) {
    INDEPENDENT_ITERATIONS for (Offset first = 0; first < n; first += vector_unroll) {
#pragma unroll
        for (int k = 0; k < vector_unroll; ++k) {
            if (first + k < n) {
                kernel(static_cast<Index>(first + k));
            }
        }
    }
}

template <class Kernel>
[[gnu::always_inline]] inline void reduce_indices(const Kernel& kernel, Index n) {
    using Value = typename Kernel::Value;
    fpga::RotatingAccumulator<Value, accumulator_depth> sums;
    INDEPENDENT_ITERATIONS for (Offset first = 0; first < n; first += vector_unroll) {
        Value share{};
#pragma unroll
        for (int k = 0; k < vector_unroll; ++k) {
            if (first + k < n) {
                share = Kernel::join(share, kernel(static_cast<Index>(first + k)));
            }
        }
        sums.rotate(Kernel::join(sums.oldest(), share));
    }
    *kernel.result = sums.template drain<Kernel>();
}

/// The sums of a slice's lanes. Its entries are read in the order in which they are stored, so the
/// lanes take turns, and their sums are the rotating accumulator.
template <class Kernel>
[[gnu::always_inline]] inline auto sum_lanes(const Kernel& kernel, const kernels::Slice slice) {
    using Real = typename Kernel::Real;
    constexpr int turns_per_step = kernels::slice_lanes / matrix_unroll;
    static_assert(turns_per_step * matrix_unroll == kernels::slice_lanes);
    fpga::RotatingAccumulator<std::array<Real, matrix_unroll>, turns_per_step> sums;
    for (Offset turn = 0; turn < Offset{slice.width} * turns_per_step; ++turn) {
        const auto step = static_cast<Index>(turn / turns_per_step);
        const auto first_lane = static_cast<int>(turn % turns_per_step) * matrix_unroll;
        auto next = sums.oldest();
#pragma unroll
        for (int k = 0; k < matrix_unroll; ++k) {
            next[k] += kernel.matrix.template value<Real>(slice, step, first_lane + k) *
                       kernel.x[kernel.matrix.column(slice, step, first_lane + k)];
        }
        sums.rotate(next);
    }
    std::array<Real, kernels::slice_lanes> by_lane;
#pragma unroll
    for (int lane = 0; lane < kernels::slice_lanes; ++lane) {
        by_lane[lane] = sums[lane / matrix_unroll][lane % matrix_unroll];
    }
    return by_lane;
}

template <class Kernel>
[[gnu::always_inline]] inline void run_slices(const Kernel& kernel) {
    const auto& matrix = kernel.matrix;
    const int row_lanes = 1 << matrix.lane_shift;
    const int slice_rows = kernels::slice_lanes >> matrix.lane_shift;
    fpga::RotatingAccumulator<double, accumulator_depth> totals;
    INDEPENDENT_ITERATIONS for (Index number = 0; number < matrix.slice_count; ++number) {
        const auto sums = sum_lanes(kernel, matrix.slices[number]);
        const Index first = number * slice_rows;
        const Index count = kernels::smaller(slice_rows, matrix.rows - first);
        INDEPENDENT_ITERATIONS for (Index k = 0; k < count; ++k) {
            typename Kernel::Real sum = 0;
            for (int lane = 0; lane < row_lanes; ++lane) {
                sum += sums[k * row_lanes + lane];
            }
            const double share = kernels::finish_row(kernel, first + k, sum);
            if constexpr (kernels::sums_rows<Kernel>) {
                totals.rotate(totals.oldest() + share);
            }
        }
    }
    if constexpr (kernels::sums_rows<Kernel>) {
        *kernel.result = totals.drain<kernels::Summing>();
    }
}

template <class Kernel>
void launch(Queue& queue, const Kernel& arguments, Index n) {
    using kernels::Shape;
    if constexpr (is_serial<Kernel>) {
        launch_serially(queue, arguments, n);
    } else if constexpr (Kernel::shape == Shape::index) {
        fpga::run_task(queue, arguments, [n](const Kernel& kernel) { run_indices(kernel, n); });
    } else if constexpr (Kernel::shape == Shape::reduction) {
        fpga::run_task(queue, arguments, [n](const Kernel& kernel) { reduce_indices(kernel, n); });
    } else {
        fpga::run_product_task(queue, arguments, [](const Kernel& kernel) { run_slices(kernel); });
    }
}

}  // namespace wavelane::dpcpp
