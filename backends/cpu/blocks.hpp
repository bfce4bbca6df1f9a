#pragma once

// How Shape::blocks maps onto CPU threads.

#include <algorithm>
#include <atomic>
#include <vector>

#include "cpu/team.hpp"
#include "kernels/amr/sweep.hpp"

namespace wavelane::cpu {

/// Runs one sweep through `run(sweep, part)`. A thread that has finished its own tiles helps with
/// the others', because all must wait for the slowest. No result depends on who takes a tile.
template <class Run>
void share_sweep(const Team& team, const kernels::amr::Sweep& sweep, Index n, const Run& run) {
    constexpr int cells_in_a_turn = 16384;
    constexpr int most_helped = 4;
    struct alignas(64) Counter {
        std::atomic<Offset> taken = 0;
    };
    const Offset turn = std::max(cells_in_a_turn / sweep.block.cells(), 1);
    const int parts = team.parts();
    std::vector<Counter> counters(parts);
    team.run(n, [&](Part own) {
        for (int helped = 0; helped < std::min(parts, most_helped); ++helped) {
            const int part = (own.number + helped) % parts;
            const Offset start = Offset{n} * part / parts;
            const Offset end = Offset{n} * (part + 1) / parts;
            for (Offset first = 0; (first = start + counters[part].taken.fetch_add(turn)) < end;) {
                run(sweep, Part{own.number, static_cast<Index>(first),
                                static_cast<Index>(std::min(first + turn, end))});
            }
        }
    });
}

/// Runs all sweeps through `run(sweep, part)`. A thread that has variables of its own waits for
/// nobody, and keeps one at a time in its cache. Otherwise the threads share each sweep.
template <class Run>
void run_stages(const Team& team, const kernels::amr::Stages& stages, Index n, const Run& run) {
    using kernels::amr::Sweep;
    constexpr int variables_that_even_out = 8;
    constexpr double least_shared_bytes = 128 * 1024;
    if (stages.variables % team.parts() == 0 ||
        stages.variables >= variables_that_even_out * team.parts() ||
        stages.copy().cost(n).bytes < least_shared_bytes) {
        team.run(stages.variables, [&](Part part) {
            for (int variable = part.first; variable < part.end; ++variable) {
                stages.for_each_sweep(variable, part.first, [&](const Sweep& sweep) {
                    run(sweep, Part{part.number, 0, stages.blocks});
                });
            }
        });
    } else {
        stages.for_each_sweep(0, 0, [&](const Sweep& sweep) { share_sweep(team, sweep, n, run); });
    }
}

inline void run_columns(const kernels::amr::Sweep sweep, Part part) {
    for (Index item = part.first; item < part.end; ++item) {
        const kernels::amr::Tile tile = sweep.tile(item);
        double sum = 0;
        for (int column = 0; column < sweep.columns(); ++column) {
            sum += sweep.update(tile, column);
        }
        sweep.store_sum(item, sum);
    }
}

inline void launch_portable(const Team& team, const kernels::amr::Sweep& sweep, Index n) {
    team.run(n, [&](Part part) { run_columns(sweep, part); });
}

inline void launch_portable(const Team& team, const kernels::amr::Stages& stages, Index n) {
    run_stages(team, stages, n, run_columns);
}

}  // namespace wavelane::cpu
