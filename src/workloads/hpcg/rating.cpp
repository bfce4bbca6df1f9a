#include "workloads/hpcg/rating.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "workloads/hpcg/options.hpp"

namespace wavelane {
namespace hpcg {
namespace {

std::vector<std::string> obstacles_to_submission(const HpcgResult& result, double main_memory) {
    // What the reference code holds, so that both call the same grids large enough.
    constexpr double bytes_per_row = 715;
    const double share = bytes_per_row * static_cast<double>(result.grid.rows()) / main_memory;
    std::vector<std::string> reasons;
    if (!result.valid()) {
        reasons.emplace_back("a check failed");
    }
    if (result.solve_seconds < official_seconds) {
        reasons.push_back(fmt::format("too short: it solved for {:.1f} s of the {} s required",
                                      result.solve_seconds, official_seconds));
    }
    if (share < 0.25) {
        reasons.push_back(fmt::format(
            "too small: it fills {:.1f}% of main memory, and 25% is required", 100 * share));
    }
    const auto [fewest, most] = std::ranges::minmax(result.process_grid);
    if (most > largest_aspect * Offset{fewest}) {
        reasons.push_back(fmt::format(
            "too thin: the process grid has {} ranks along one axis and {} along another, and "
            "at most {} times as many are allowed",
            most, fewest, largest_aspect));
    }
    return reasons;
}

}  // namespace

double credited_operations(const HpcgGrid& grid, int iterations) {
    const auto nonzeros = [&grid](int depth) {
        const HpcgGrid level{grid.nx >> depth, grid.ny >> depth, grid.nz >> depth};
        return static_cast<double>(level.nonzeros());
    };
    // A sweep counts 4 operations an entry and a residual 2; the coarsest level has one sweep.
    double cycle = 4 * nonzeros(level_count - 1);
    for (int depth = 0; depth < level_count - 1; ++depth) {
        cycle += 10 * nonzeros(depth);
    }
    const double dots_and_updates = 4 * static_cast<double>(grid.rows()) * (3 * iterations + 1);
    return dots_and_updates + 2 * nonzeros(0) * (iterations + 1) + cycle * iterations;
}

void rate(HpcgResult& result, double main_memory) {
    const auto solves = static_cast<double>(result.solves);
    const double gigaflop = 1e-9 * solves * credited_operations(result.grid, result.iterations);
    const double overhead = solves * (result.setup_seconds + result.optimization_seconds) / 10;
    result.raw_gflops = gigaflop / result.solve_seconds;
    result.gflops =
        gigaflop * reference_iterations / result.iterations / (result.solve_seconds + overhead);
    result.unofficial_because = obstacles_to_submission(result, main_memory);
}

}  // namespace hpcg

bool HpcgResult::valid() const {
    return !checks.empty() && std::ranges::all_of(checks, &HpcgCheck::passed);
}

}  // namespace wavelane
