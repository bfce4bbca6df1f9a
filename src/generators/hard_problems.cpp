// Problems that plain multigrid finds hard: convection, stretched and high-order elements, and
// waves.

#include <cmath>
#include <numbers>

#include "generators/generators.hpp"
#include "generators/grid.hpp"

namespace wavelane::generators {
namespace {

using std::numbers::pi;

template <Index Reach>
constexpr auto square_stencil = [] {
    constexpr Index side = 2 * Reach + 1;
    std::array<Point, std::size_t{side} * side> steps{};
    for (Index k = 0; k < side * side; ++k) {
        steps[k] = {k % side - Reach, k / side - Reach, 0};
    }
    return steps;
}();

/// Two cells of flow side by side, with a swirl across the layers. It has no divergence.
std::array<double, 3> wind(double x, double y, double z) {
    return {std::sin(2 * pi * x) * std::cos(pi * y), -2 * std::cos(2 * pi * x) * std::sin(pi * y),
            z > 0 ? std::sin(2 * pi * x) * std::sin(2 * pi * y) / 2 : 0};
}

/// Upwind differences, at a Péclet number of 2,000 over the box.
template <std::size_t Points>
io::Part convection(const io::RowSplit& split, Grid grid,
                    const std::array<Point, Points>& stencil) {
    constexpr double peclet = 2000;
    const double h = 1.0 / (grid.nx + 1);
    return stencil_matrix(split, grid, stencil, [=](Point at, Point step) {
        const auto [u, v, w] =
            wind((at.x + 1) * h, (at.y + 1) * h, grid.nz > 1 ? (at.z + 1) * h : 0);
        return 1 + peclet * h * std::max(0.0, -(u * step.x + v * step.y + w * step.z));
    });
}

/// −Δu − k²u with ten points to a wavelength, and walls that absorb (Engquist and Majda, 1977).
template <std::size_t Points>
io::Part waves(const io::RowSplit& split, Grid grid, const std::array<Point, Points>& stencil) {
    constexpr double kh = 2 * pi / 10;
    constexpr double damping = 0.05;
    io::Part problem = stencil_matrix(split, grid, stencil, [=](Point at, Point step) {
        return grid.contains(at + step) ? 1.0 : 0.0;
    });
    problem.imaginary.matrix.resize(problem.values.size());
    for (Index row = 0; row < problem.rows(); ++row) {
        const Offset first = problem.row_offsets[row];
        const Offset end = problem.row_offsets[row + 1];
        const auto walls = static_cast<double>(std::ssize(stencil) - (end - first));
        for (Offset entry = first; entry < end; ++entry) {
            if (problem.columns[entry] == problem.window.first + row) {
                problem.values[entry] -= kh * kh;
                problem.imaginary.matrix[entry] = -kh * (damping * kh + walls);
            }
        }
    }
    return problem;
}

}  // namespace

io::Part convection2d(Index n, const io::RowSplit& split) {
    return convection(split, {n, n, 1}, five_points);
}

io::Part convection3d(Index n, const io::RowSplit& split) {
    return convection(split, {n, n, n}, seven_points);
}

io::Part stretched2d(Index n, const io::RowSplit& split) {
    constexpr double flattest = 1e-3;
    // The height over the width of the layer of elements below a row of nodes.
    const auto aspect = [n](Index y) { return std::pow(flattest, 1 - static_cast<double>(y) / n); };
    return stencil_matrix(split, {n, n, 1}, square_stencil<1>, [=](Point at, Point step) {
        const auto across = [&](double a) {
            return step.x != 0 ? (a + 1 / a) / 6 : (2 / a - a) / 3;
        };
        const auto along = [](double a) { return a / 3 - 1 / (6 * a); };
        return step.y != 0 ? across(aspect(at.y + (step.y > 0 ? 1 : 0)))
                           : along(aspect(at.y)) + along(aspect(at.y + 1));
    });
}

io::Part spline2d(Index n, const io::RowSplit& split) {
    // The integrals of two cubic B-splines, and of their slopes, by the distance between them.
    static constexpr std::array<double, 4> mass{2416, 1191, 120, 1};
    static constexpr std::array<double, 4> stiffness{80, -15, -24, -1};
    return stencil_matrix(split, {n, n, 1}, square_stencil<3>, [](Point /*at*/, Point step) {
        const Index x = std::abs(step.x);
        const Index y = std::abs(step.y);
        return -(stiffness[x] * mass[y] + mass[x] * stiffness[y]) / (120 * 5040);
    });
}

io::Part helmholtz2d(Index n, const io::RowSplit& split) {
    return waves(split, {n, n, 1}, five_points);
}

io::Part helmholtz3d(Index n, const io::RowSplit& split) {
    return waves(split, {n, n, n}, seven_points);
}

}  // namespace wavelane::generators
