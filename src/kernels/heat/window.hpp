#pragma once

// Shape::window. A kernel has two `fields` on a `grid`, and `rule` gives a point's next value from
// five old ones. It advances fields[0] by `steps`, and leaves the result in fields[steps % 2]. A
// backend chooses how many steps share a pass over memory.

#include <array>
#include <cstddef>

#include "kernels/kernel.hpp"

namespace wavelane::kernels {

template <class Kernel>
concept WindowKernel = Kernel::shape == Shape::window;

/// A square of points with zero around it. Rows are padded with zeros to whole cache lines.
struct PaddedGrid {
    static constexpr Index line_values = 8;
    Index side;

    [[nodiscard]] HOST_DEVICE Index pitch() const {
        return (side + line_values - 1) / line_values * line_values;
    }
    [[nodiscard]] HOST_DEVICE Index size() const { return side * pitch(); }
    [[nodiscard]] HOST_DEVICE bool has(Index coordinate) const {
        return coordinate >= 0 && coordinate < side;
    }
    /// Where the i-th point, x fastest, is stored.
    [[nodiscard]] HOST_DEVICE Index place(Index i) const { return i / side * pitch() + i % side; }
};

/// One sweep from a field to the other.
template <class Rule>
struct WindowPass {
    Rule rule;
    PaddedGrid grid;
    const double* from;
    double* to;
    int steps;

    /// For a pass of one step: a point or its padding, straight from memory.
    HOST_DEVICE void operator()(Index x, Index y) const {
        const Index pitch = grid.pitch();
        const double* at = from + std::ptrdiff_t{y} * pitch + x;
        const double value = rule(*at, x > 0 ? at[-1] : 0, x + 1 < pitch ? at[1] : 0,
                                  y > 0 ? at[-pitch] : 0, y + 1 < grid.side ? at[pitch] : 0);
        to[at - from] = x < grid.side ? value : 0;
    }
};

/// Calls `run(pass)` for passes of at most `depth` steps that together do the kernel's work.
template <WindowKernel Kernel, class Run>
void for_each_pass(const Kernel& kernel, int depth, const Run& run) {
    int passes = (kernel.steps + depth - 1) / depth;
    passes += (kernel.steps - passes) % 2;
    for (int pass = 0; pass < passes; ++pass) {
        const int steps = kernel.steps / passes + (pass < kernel.steps % passes ? 1 : 0);
        run(WindowPass<decltype(kernel.rule)>{kernel.rule, kernel.grid, kernel.fields[pass % 2],
                                              kernel.fields[1 - pass % 2], steps});
    }
}

}  // namespace wavelane::kernels
