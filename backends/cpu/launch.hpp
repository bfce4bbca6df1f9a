#pragma once

// How each launch shape maps onto CPU threads.

#include <array>
#include <cstddef>
#include <functional>
#include <vector>

#include "cpu/team.hpp"
#include "kernels/linalg/sliced.hpp"

namespace wavelane::cpu {

/// A group of one lane: a CPU thread does best when it has an item to itself.
struct SerialGroup {
    void* memory;

    static int lane() { return 0; }
    static int size() { return 1; }
    static void sync() {}
    [[nodiscard]] void* scratch() const { return memory; }
};

/// Kernels are taken by value: the compiler then knows that no store changes their members.
template <class Kernel>
[[gnu::flatten]] void run_indices(const Kernel kernel, Part part) {
    for (Index i = part.first; i < part.end; ++i) {
        kernel(i);
    }
}

/// One thread takes the natural order, which streams through memory where fronts would jump.
template <class Kernel>
void run_wavefront(const Kernel kernel, Index n) {
    for (Index step = 0; step < n; ++step) {
        kernel(kernel.fronts.backward ? n - 1 - step : step);
    }
}

template <class Kernel>
[[gnu::flatten]] typename Kernel::Value reduce_indices(const Kernel kernel, Part part) {
    using Value = typename Kernel::Value;
    // Several running sums hide the latency of an addition.
    constexpr bool short_body = sizeof(Value) == sizeof(double) && sizeof(Kernel) <= 64;
    constexpr int chains = short_body ? 4 : 1;
    std::array<Value, chains> sums{};
    Index i = part.first;
    for (; i + chains <= part.end; i += chains) {
        for (int chain = 0; chain < chains; ++chain) {
            sums[chain] = Kernel::join(sums[chain], kernel(i + chain));
        }
    }
    for (int chain = 1; chain < chains; ++chain) {
        sums[0] = Kernel::join(sums[0], sums[chain]);
        if (i < part.end) {
            sums[0] = Kernel::join(sums[0], kernel(i++));
        }
    }
    return sums[0];
}

template <class Real>
double row_sum(const kernels::Csr& matrix, Index i, const Real* x) {
    const kernels::Csr::Row row = matrix.row(i);
    double sum = 0;
    for (Index k = 0; k < row.length; ++k) {
        sum += row.values[k] * x[row.column(k)];
    }
    return row.scale * sum;
}

template <class Kernel>
double run_slices(const Kernel& kernel, Part part) {
    const auto& matrix = kernel.matrix;
    const int row_lanes = 1 << matrix.lane_shift;
    double total = 0;
    for (Index number = part.first; number < part.end; ++number) {
        Index row = number * (kernels::slice_lanes / row_lanes);
        for (int lane = 0; lane < kernels::slice_lanes && row < matrix.rows; ++row) {
            typename Kernel::Real sum = 0;
            for (const int end = lane + row_lanes; lane < end; ++lane) {
                sum += matrix.slices != nullptr
                           ? matrix.lane_sum(matrix.slices[number], lane, kernel.x)
                           : row_sum(matrix.in_place, row, kernel.x);
            }
            total += kernels::finish_row(kernel, row, sum);
        }
    }
    return total;
}

/// Runs `slices(kernel, part)` over a matrix, and stores the kernel's result if it has one.
template <class Kernel, class Slices>
void launch_rows(const Team& team, const Kernel& kernel, const Slices& slices) {
    const auto work = [&](Part part) { return slices(kernel, part); };
    if constexpr (kernels::sums_rows<Kernel>) {
        *kernel.result = team.reduce<double>(kernel.matrix.slice_count, work, std::plus());
    } else {
        team.run(kernel.matrix.slice_count, work);
    }
}

template <class Kernel>
void launch_portable(const Team& team, const Kernel& kernel, Index n) {
    using kernels::Shape;
    if constexpr (Kernel::shape == Shape::index) {
        team.run(n, [&](Part part) { run_indices(kernel, part); });
    } else if constexpr (Kernel::shape == Shape::reduction) {
        *kernel.result = team.reduce<typename Kernel::Value>(
            n, [&](Part part) { return reduce_indices(kernel, part); },
            [](const auto& a, const auto& b) { return Kernel::join(a, b); });
    } else if constexpr (Kernel::shape == Shape::rows) {
        launch_rows(team, kernel, run_slices<Kernel>);
    } else if constexpr (Kernel::shape == Shape::wavefront) {
        run_wavefront(kernel, n);
    } else {
        team.run(n, [&](Part part) {
            std::vector<std::byte> scratch(kernel.scratch_bytes());
            for (Index i = part.first; i < part.end; ++i) {
                kernel(SerialGroup{scratch.data()}, i);
            }
        });
    }
}

}  // namespace wavelane::cpu
