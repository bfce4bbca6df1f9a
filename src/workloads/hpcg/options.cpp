#include "workloads/hpcg/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "wavelane/error.hpp"

namespace wavelane {

HpcgGrid hpcg::nearest_allowed(const HpcgGrid& grid) {
    constexpr double step = 1 << (level_count - 1);

    std::array sides{1.0 * grid.nx, 1.0 * grid.ny, 1.0 * grid.nz};
    for (double& side : sides) {
        side = std::max<double>(std::round(side / step) * step, shortest_side);
    }
    while (true) {
        const double longest = std::ranges::max(sides);
        for (double& side : sides) {
            side = std::max(side, std::ceil(longest / largest_aspect / step) * step);
        }
        const double excess = sides[0] * sides[1] * sides[2] / max_rows;
        if (excess <= 1) {
            return {static_cast<Index>(sides[0]), static_cast<Index>(sides[1]),
                    static_cast<Index>(sides[2])};
        }
        for (double& side : sides) {
            side = std::floor(side / std::cbrt(excess) / step) * step;
        }
    }
}

std::optional<std::array<int, 3>> hpcg::arrange(int ranks, const std::array<int, 3>& wanted) {
    const auto surface = [](const std::array<int, 3>& grid) {
        return Offset{grid[0]} * grid[1] + Offset{grid[1]} * grid[2] + Offset{grid[2]} * grid[0];
    };
    const auto fits = [](int count, int wish) { return wish == 0 || wish == count; };
    std::optional<std::array<int, 3>> best;
    for (int x = ranks; x > 0; --x) {
        for (int y = ranks % x == 0 ? ranks / x : 0; y > 0; --y) {
            const std::array grid{x, y, ranks / x / y};
            if (ranks / x % y == 0 && std::ranges::equal(grid, wanted, fits) &&
                (!best || surface(grid) < surface(*best))) {
                best = grid;
            }
        }
    }
    return best;
}

void HpcgOptions::check() const {
    const HpcgGrid nearest = hpcg::nearest_allowed(grid);
    if (nearest != grid) {
        throw InputError(fmt::format(
            "HPCG does not allow a grid of {} x {} x {}; the nearest allowed is {} x {} x {}. Each "
            "side is a multiple of 8, at least 16 and at least an eighth of the longest, with at "
            "most {} points in all.",
            grid.nx, grid.ny, grid.nz, nearest.nx, nearest.ny, nearest.nz, max_rows));
    }
    constexpr double longest_run = 1e9;
    if (!(seconds >= 0 && seconds <= longest_run)) {
        throw InputError(
            fmt::format("HPCG cannot run for {} seconds. Give 0 for one solve, or up to {:.0f}.",
                        seconds, longest_run));
    }
}

}  // namespace wavelane
