#pragma once

#include <array>
#include <span>

#include "wavelane/matrix.hpp"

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

    [[nodiscard]] Index size() const { return nx * ny * nz; }
    [[nodiscard]] Index number(Point p) const { return p.x + nx * (p.y + ny * p.z); }
    [[nodiscard]] bool contains(Point p) const {
        return p.x >= 0 && p.x < nx && p.y >= 0 && p.y < ny && p.z >= 0 && p.z < nz;
    }

    /// Calls `visit(point)` for every point, from several threads.
    template <typename Visit>
    void for_each_point(Visit visit) const {
        constexpr Index worth_threads = 20'000;
#pragma omp parallel for collapse(2) if (size() > worth_threads)
        for (Index z = 0; z < nz; ++z) {
            for (Index y = 0; y < ny; ++y) {
                for (Index x = 0; x < nx; ++x) {
                    visit(Point{x, y, z});
                }
            }
        }
    }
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

/// Throws std::bad_alloc if the machine cannot hold a matrix of this size.
void require_memory(Index rows, Offset nonzeros);

/// A matrix of the exact size for the stencil, with its row offsets set and the rest to be filled.
/// Throws std::bad_alloc, before touching any memory, if the machine cannot hold it.
CsrMatrix allocate_matrix(Grid grid, std::span<const Point> stencil, int block_size);

/// Fills an allocated matrix. `weight(point, step)` is the coupling of a point with a neighbour,
/// which enters as its negative. The diagonal sums the weights, those that leave the grid too.
template <std::size_t Points, typename Weight>
void fill_diffusion(CsrMatrix& matrix, Grid grid, const std::array<Point, Points>& stencil,
                    Weight weight) {
    grid.for_each_point([&](Point point) {
        Offset next = matrix.row_offsets[grid.number(point)];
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
                matrix.columns[next] = grid.number(point + step);
                matrix.values[next++] = -coupling;
            }
        }
        matrix.values[diagonal] = total;
    });
}

/// The conductance of two cells in series.
inline double harmonic_mean(double a, double b) {
    return 2 * (a * b) / (a + b);
}

}  // namespace wavelane::generators
