#include <cmath>

#include "generators/generators.hpp"
#include "generators/grid.hpp"

namespace wavelane::generators {
namespace {

template <std::size_t Points, typename Weight>
Problem diffusion(Grid grid, const std::array<Point, Points>& stencil, Weight weight) {
    Problem problem{.matrix = allocate_matrix(grid, stencil, 1)};
    fill_diffusion(problem.matrix, grid, stencil, weight);
    return problem;
}

/// A face weighs the `mean` of its two cells' coefficients, or the one cell's on the boundary.
template <typename Coefficient, typename Mean>
Problem variable_diffusion(Grid grid, Coefficient coefficient, Mean mean) {
    return diffusion(grid, seven_points, [=](Point point, Point step) {
        const double own = coefficient(point);
        return grid.contains(point + step) ? mean(own, coefficient(point + step)) : own;
    });
}

constexpr auto unit_weight = [](Point /*point*/, Point /*step*/) { return 1.0; };

}  // namespace

Problem laplace2d(Index n) {
    return diffusion({n, n, 1}, five_points, unit_weight);
}

Problem laplace3d(Index n) {
    return diffusion({n, n, n}, seven_points, unit_weight);
}

Problem brick3d(Index n) {
    return diffusion({n, n, n}, twenty_seven_points, unit_weight);
}

Problem aniso2d(Index n) {
    return diffusion({n, n, 1}, five_points,
                     [](Point /*point*/, Point step) { return step.x != 0 ? 1.0 : 0.001; });
}

Problem varcoef3d(Index n) {
    const Grid grid{n, n, n};
    const auto coefficient = [grid](Point point) {
        constexpr double inverse_golden_ratio = 0.6180339887498949;
        const double turns = inverse_golden_ratio * grid.number(point);
        return 1 + 9 * (turns - std::floor(turns));
    };
    return variable_diffusion(grid, coefficient, [](double a, double b) { return (a + b) / 2; });
}

Problem checker3d(Index n) {
    const auto coefficient = [](Point point) {
        constexpr Index side = 10;
        return (point.x / side + point.y / side + point.z / side) % 2 == 0 ? 1.0 : 1e6;
    };
    return variable_diffusion({n, n, n}, coefficient,
                              [](double a, double b) { return harmonic_mean(a, b); });
}

}  // namespace wavelane::generators
