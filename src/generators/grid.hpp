#pragma once

#include <array>
#include <functional>
#include <span>

#include "io/part.hpp"

namespace wavelane::generators {

/// A position on a grid, or a step between two positions.
struct Point {
    Index x = 0;
    Index y = 0;
    Index z = 0;

    friend bool operator==(Point, Point) = default;
    friend Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
};

/// A box of points, numbered x fastest.
struct Grid {
    Index nx = 1;
    Index ny = 1;
    Index nz = 1;

    [[nodiscard]] GlobalIndex size() const { return GlobalIndex{nx} * ny * nz; }
    [[nodiscard]] GlobalIndex number(Point p) const {
        return p.x + nx * (p.y + GlobalIndex{ny} * p.z);
    }
    [[nodiscard]] Point point(GlobalIndex number) const {
        const GlobalIndex line = number / nx;
        return {static_cast<Index>(number % nx), static_cast<Index>(line % ny),
                static_cast<Index>(line / ny)};
    }
    [[nodiscard]] bool contains(Point p) const {
        return p.x >= 0 && p.x < nx && p.y >= 0 && p.y < ny && p.z >= 0 && p.z < nz;
    }
};

/// The consecutive points of a grid that one rank takes.
struct Region {
    /// An even share, for `block_size` rows to a point.
    Region(Grid of, const io::RowSplit& split, int block_size = 1);

    /// Calls `visit(point, place)` for every point, from several threads. The first has place 0.
    template <typename Visit>
    void for_each_point(Visit visit) const {
        for_each_line([&](Point point, io::Window places) {
            for (GlobalIndex place = places.first; place < places.end; ++place, ++point.x) {
                visit(point, place);
            }
        });
    }
    /// The same for the runs of points along x, each given by its first.
    void for_each_line(const std::function<void(Point, io::Window)>& visit) const;

    Grid grid;
    io::Window points;
    int threads;
};

// A stencil lists the steps from a point to itself and its neighbours, by ascending number.
inline constexpr std::array<Point, 5> five_points{
    {{0, -1, 0}, {-1, 0, 0}, {0, 0, 0}, {1, 0, 0}, {0, 1, 0}}};
inline constexpr std::array<Point, 7> seven_points{
    {{0, 0, -1}, {0, -1, 0}, {-1, 0, 0}, {0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
inline constexpr std::array<Point, 27> twenty_seven_points = [] {
    std::array<Point, 27> steps{};
    for (Index k = 0; k < 27; ++k) {
        steps[k] = {k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1};
    }
    return steps;
}();

/// Collective. Throws std::bad_alloc if a machine cannot hold such rows for each of its ranks.
void require_memory(const io::RowSplit& split, GlobalIndex rows, Offset nonzeros);

/// The region's rows for the stencil, with their offsets set and the rest to be filled. Collective.
/// Throws std::bad_alloc, before touching any memory, if a machine cannot hold them.
io::Part allocate_matrix(const Region& region, const io::RowSplit& split,
                         std::span<const Point> stencil, int block_size);

/// Fills an allocated matrix. `weight(point, step)` is the coupling of a point with a neighbour,
/// which enters as its negative. The diagonal sums the weights, those that leave the grid too.
template <std::size_t Points, typename Weight>
void fill_diffusion(io::Part& matrix, const Region& region,
                    const std::array<Point, Points>& stencil, Weight weight) {
    const Grid grid = region.grid;
    const auto fill_row = [&, grid](auto* columns, Point point, GlobalIndex row) {
        const GlobalIndex number = region.points.first + row;
        Offset next = matrix.row_offsets[row];
        Offset diagonal = 0;
        double total = 0;
        for (const Point step : stencil) {
            double coupling = 0;
            if (step == Point{}) {
                diagonal = next;
            } else {
                coupling = weight(point, step);
            }
            total += coupling;
            if (grid.contains(point + step)) {
                columns[next] = number + grid.number(step);
                matrix.values[next++] = -coupling;
            }
        }
        matrix.values[diagonal] = total;
    };
    matrix.columns.visit([&](auto& columns) {
        region.for_each_point(
            [&](Point point, GlobalIndex row) { fill_row(columns.data(), point, row); });
    });
}

/// Allocates and fills.
template <std::size_t Points, typename Weight>
io::Part stencil_matrix(const io::RowSplit& split, Grid grid,
                        const std::array<Point, Points>& stencil, Weight weight) {
    const Region region(grid, split);
    io::Part problem = allocate_matrix(region, split, stencil, 1);
    fill_diffusion(problem, region, stencil, weight);
    return problem;
}

/// The conductance of two cells in series.
inline double harmonic_mean(double a, double b) {
    return 2 * (a * b) / (a + b);
}

}  // namespace wavelane::generators
