#include <cmath>

#include "generators/generators.hpp"
#include "generators/grid.hpp"

namespace wavelane::generators {
namespace {

/// A face weighs the `mean` of its two cells' coefficients, or the one cell's on the boundary.
template <typename Coefficient, typename Mean>
io::Part variable_diffusion(const io::RowSplit& split, Grid grid, Coefficient coefficient,
                            Mean mean) {
    return stencil_matrix(split, grid, seven_points, [=](Point point, Point step) {
        const double own = coefficient(point);
        return grid.contains(point + step) ? mean(own, coefficient(point + step)) : own;
    });
}

constexpr auto unit_weight = [](Point /*point*/, Point /*step*/) { return 1.0; };

}  // namespace

io::Part laplace2d(Index n, const io::RowSplit& split) {
    return stencil_matrix(split, {n, n, 1}, five_points, unit_weight);
}

io::Part laplace3d(Index n, const io::RowSplit& split) {
    return stencil_matrix(split, {n, n, n}, seven_points, unit_weight);
}

io::Part brick3d(Index n, const io::RowSplit& split) {
    return stencil_matrix(split, {n, n, n}, twenty_seven_points, unit_weight);
}

io::Part aniso2d(Index n, const io::RowSplit& split) {
    return stencil_matrix(split, {n, n, 1}, five_points,
                          [](Point /*point*/, Point step) { return step.x != 0 ? 1.0 : 0.001; });
}

io::Part varcoef3d(Index n, const io::RowSplit& split) {
    const Grid grid{n, n, n};
    const auto coefficient = [grid](Point point) {
        constexpr double inverse_golden_ratio = 0.6180339887498949;
        const double turns = inverse_golden_ratio * static_cast<double>(grid.number(point));
        return 1 + 9 * (turns - std::floor(turns));
    };
    return variable_diffusion(split, grid, coefficient,
                              [](double a, double b) { return (a + b) / 2; });
}

io::Part checker3d(Index n, const io::RowSplit& split) {
    const auto coefficient = [](Point point) {
        constexpr Index side = 10;
        return (point.x / side + point.y / side + point.z / side) % 2 == 0 ? 1.0 : 1e6;
    };
    return variable_diffusion(split, {n, n, n}, coefficient,
                              [](double a, double b) { return harmonic_mean(a, b); });
}

}  // namespace wavelane::generators
