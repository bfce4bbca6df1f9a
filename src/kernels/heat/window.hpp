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

/// A rectangle of points with zero around it. Rows are padded with zeros to whole cache lines.
struct PaddedGrid {
    static constexpr Index line_values = 8;
    Index columns;
    Index rows;

    [[nodiscard]] HOST_DEVICE Index pitch() const {
        return (columns + line_values - 1) / line_values * line_values;
    }
    [[nodiscard]] HOST_DEVICE Index points() const { return rows * columns; }
    [[nodiscard]] HOST_DEVICE Index size() const { return rows * pitch(); }
    [[nodiscard]] HOST_DEVICE bool has_column(Index x) const { return x >= 0 && x < columns; }
    [[nodiscard]] HOST_DEVICE bool has_row(Index y) const { return y >= 0 && y < rows; }
    /// Where the i-th point, x fastest, is stored.
    [[nodiscard]] HOST_DEVICE Index place(Index i) const {
        return i / columns * pitch() + i % columns;
    }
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
                                  y > 0 ? at[-pitch] : 0, y + 1 < grid.rows ? at[pitch] : 0);
        to[at - from] = x < grid.columns ? value : 0;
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
