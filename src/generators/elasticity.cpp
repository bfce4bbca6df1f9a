#include <array>

#include "generators/generators.hpp"
#include "generators/grid.hpp"

namespace wavelane::generators {
namespace {

constexpr int axes = 3;
constexpr double poisson_ratio = 0.3;
// Lamé's parameters for a Young's modulus of one.
constexpr double lambda = poisson_ratio / ((1 + poisson_ratio) * (1 - 2 * poisson_ratio));
constexpr double mu = 1 / (2 * (1 + poisson_ratio));

using Block = std::array<std::array<double, axes>, axes>;

/// Integrals along one axis of the hat functions u, of a node, and v, of its neighbour.
struct LineIntegrals {
    double u_v;
    double du_v;
    double u_dv;
    double du_dv;

    [[nodiscard]] double of(bool derive_u, bool derive_v) const {
        if (derive_u) {
            return derive_v ? du_dv : du_v;
        }
        return derive_v ? u_dv : u_v;
    }
};

/// For the nodes at `position` and `position + step` on a line of n unit elements.
LineIntegrals line_integrals(Index position, Index step, Index n) {
    if (step != 0) {
        return {1.0 / 6, -0.5 * step, 0.5 * step, -1};
    }
    const double before = position > 0 ? 1 : 0;
    const double after = position < n ? 1 : 0;
    return {(before + after) / 3, (before - after) / 2, (before - after) / 2, before + after};
}

/// A trilinear shape function is a product of three hats, so the assembled integrals are products
/// too. No element matrix is needed, and what should cancel is exactly zero.
Block stiffness(Point node, Point step, Index n) {
    const LineIntegrals x = line_integrals(node.x, step.x, n);
    const LineIntegrals y = line_integrals(node.y, step.y, n);
    const LineIntegrals z = line_integrals(node.z, step.z, n);
    Block gradients{};  // The integral of du/dx_i dv/dx_j.
    for (int i = 0; i < axes; ++i) {
        for (int j = 0; j < axes; ++j) {
            gradients[i][j] = x.of(i == 0, j == 0) * y.of(i == 1, j == 1) * z.of(i == 2, j == 2);
        }
    }
    const double trace = gradients[0][0] + gradients[1][1] + gradients[2][2];
    Block block{};
    for (int i = 0; i < axes; ++i) {
        for (int j = 0; j < axes; ++j) {
            block[i][j] = lambda * gradients[i][j] + mu * (gradients[j][i] + (i == j ? trace : 0));
        }
    }
    return block;
}

/// The grid leaves out the clamped nodes, so it starts at z = 1.
Point node_at(Point point) {
    return point + Point{0, 0, 1};
}

/// The translations along x, y and z, and then the rotations about them.
Vectors rigid_body_modes(const Region& region) {
    Vectors modes{.rows = static_cast<Index>(axes * region.points.count()), .count = 2 * axes};
    modes.values.resize(static_cast<std::size_t>(modes.rows) * modes.count);
    region.for_each_point([&](Point point, GlobalIndex place) {
        const Point node = node_at(point);
        const std::array position{node.x, node.y, node.z};
        const GlobalIndex first_row = axes * place;
        for (int axis = 0; axis < axes; ++axis) {
            const int second = (axis + 1) % axes;
            const int third = (axis + 2) % axes;
            modes.column(axis)[first_row + axis] = 1;
            modes.column(axes + axis)[first_row + second] = -position[third];
            modes.column(axes + axis)[first_row + third] = position[second];
        }
    });
    return modes;
}

}  // namespace

io::Part elasticity3d(Index n, const io::RowSplit& split) {
    const Grid grid{n + 1, n + 1, n};
    const Region region(grid, split, axes);
    io::Part matrix = allocate_matrix(region, split, twenty_seven_points, axes);
    region.for_each_point([&](Point point, GlobalIndex place) {
        const GlobalIndex first_row = axes * place;
        Offset filled = 0;
        for (const Point step : twenty_seven_points) {
            if (!grid.contains(point + step)) {
                continue;
            }
            const Block block = stiffness(node_at(point), step, n);
            const GlobalIndex first_column = axes * grid.number(point + step);
            for (int i = 0; i < axes; ++i) {
                for (int j = 0; j < axes; ++j) {
                    const Offset k = matrix.row_offsets[first_row + i] + filled + j;
                    matrix.columns.set(k, first_column + j);
                    matrix.values[k] = block[i][j];
                }
            }
            filled += axes;
        }
    });
    matrix.near_nullspace = rigid_body_modes(region);
    return matrix;
}

}  // namespace wavelane::generators
