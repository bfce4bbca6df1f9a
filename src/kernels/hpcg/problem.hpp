#pragma once

// HPCG's problem (Dongarra, Heroux and Luszczek, 2016): 26 on the diagonal, and −1 for each of a
// point's neighbours in a box. Only these kernels and the colouring know that there is a grid.

#include "kernels/kernel.hpp"

namespace wavelane::kernels {

struct GridPoint {
    Index x;
    Index y;
    Index z;
};

/// A box of points, numbered along x first.
struct GridBox {
    Index nx;
    Index ny;
    Index nz;

    [[nodiscard]] HOST_DEVICE Index points() const { return nx * ny * nz; }
    [[nodiscard]] HOST_DEVICE Index number(GridPoint p) const {
        return p.x + nx * (p.y + ny * p.z);
    }
    [[nodiscard]] HOST_DEVICE GridPoint point(Index i) const {
        return {i % nx, i / nx % ny, i / nx / ny};
    }
    /// The corners of the smallest box that holds a point's neighbours.
    [[nodiscard]] HOST_DEVICE static GridPoint before(GridPoint p) {
        return {larger(p.x - 1, 0), larger(p.y - 1, 0), larger(p.z - 1, 0)};
    }
    [[nodiscard]] HOST_DEVICE GridPoint after(GridPoint p) const {
        return {smaller(p.x + 1, nx - 1), smaller(p.y + 1, ny - 1), smaller(p.z + 1, nz - 1)};
    }
    /// How many points are next to this one, or are it.
    [[nodiscard]] HOST_DEVICE Index reach(GridPoint p) const {
        const GridPoint low = before(p);
        const GridPoint high = after(p);
        return (high.x - low.x + 1) * (high.y - low.y + 1) * (high.z - low.z + 1);
    }
    [[nodiscard]] HOST_DEVICE GridBox halved() const { return {nx / 2, ny / 2, nz / 2}; }
};

struct CountStencil {
    static constexpr const char* name = "hpcg-count-stencil";
    static constexpr Shape shape = Shape::index;
    GridBox box;
    Offset* counts;

    HOST_DEVICE void operator()(Index i) const { counts[i] = box.reach(box.point(i)); }
    static Cost cost(Index n) { return per_item(n, 8); }
};

/// Writes a row's entries within a rank's box, and its sum over the whole grid, which is the
/// right-hand side of a solution of ones.
struct FillStencil {
    static constexpr const char* name = "hpcg-fill-stencil";
    static constexpr Shape shape = Shape::index;
    GridBox box;
    GridBox whole;
    GridPoint origin;  ///< Of the box in the whole.
    const Offset* offsets;
    Index* columns;
    double* values;
    double* row_sums;

    HOST_DEVICE void operator()(Index i) const {
        constexpr double diagonal = 26;
        const GridPoint p = box.point(i);
        const GridPoint low = GridBox::before(p);
        const GridPoint high = box.after(p);
        Offset k = offsets[i];
        for (Index z = low.z; z <= high.z; ++z) {
            for (Index y = low.y; y <= high.y; ++y) {
                for (Index x = low.x; x <= high.x; ++x, ++k) {
                    const Index column = box.number({x, y, z});
                    columns[k] = column;
                    values[k] = column == i ? diagonal : -1;
                }
            }
        }
        row_sums[i] =
            diagonal - (whole.reach({origin.x + p.x, origin.y + p.y, origin.z + p.z}) - 1);
    }
    static Cost cost(Index n) { return per_item(n, 16 + 27 * 12); }
};

/// Finds the fine point under each coarse point.
struct FindInjected {
    static constexpr const char* name = "hpcg-find-injected";
    static constexpr Shape shape = Shape::index;
    GridBox fine;
    Index* injected;

    HOST_DEVICE void operator()(Index i) const {
        const GridPoint p = fine.halved().point(i);
        injected[i] = fine.number({2 * p.x, 2 * p.y, 2 * p.z});
    }
    static Cost cost(Index n) { return per_item(n, 4); }
};

}  // namespace wavelane::kernels
