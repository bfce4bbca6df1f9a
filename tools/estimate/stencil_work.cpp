// The SYCL loops counted here are those of backends/sycl/window.hpp and fpga/blocks_on_chip.hpp.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "estimate/engine_area.hpp"
#include "estimate/engine_cycles.hpp"
#include "estimate/workloads.hpp"
#include "support/text_output.hpp"
#include "wavelane/error.hpp"

namespace wavelane::tools {
namespace {

constexpr int heat_lanes = 4;

KernelWork line_buffer_work(Index side, double steps, const Design& design) {
    constexpr double strip_columns = 256;
    constexpr int usual_chain = 4;
    const double lanes = design.lanes_or(heat_lanes);
    const double chain = design.chain > 0 ? design.chain : usual_chain;
    const double fresh_columns = strip_columns - 2 * std::ceil(chain / lanes) * lanes;
    if (fresh_columns <= 0) {
        throw InputError(fmt::format(
            "the halos of these --lanes and --chain fill a line buffer of {} columns. Lower them.",
            strip_columns));
    }
    const double passes = std::ceil(steps / chain);
    const double streamed_columns = std::ceil(side / fresh_columns) * strip_columns;
    const double read_columns = std::min(streamed_columns, side * strip_columns / fresh_columns);
    return {"heat-pass", std::int64_t{side} * side, passes,
            (passes * side + steps) * streamed_columns / lanes * design.interval,
            passes * 8 * side * (read_columns + side)};
}

/// The share of neighbours that lie anywhere. k swaps for each cell leave a given pair of cells in
/// place with the chance exp(−4 k).
double scattered_neighbours(const HeatGrid& grid, bool reorder) {
    return reorder ? 0 : grid.full_shuffle ? 1 : 1 - std::exp(-4 * grid.shuffle);
}

/// The table and the scattered reads of one update.
double unstructured_bytes(const HeatGrid& grid, bool reorder, double table_bytes) {
    constexpr double burst_bytes = 64;
    return table_bytes + 4 * burst_bytes * scattered_neighbours(grid, reorder);
}

/// A table is a sparse matrix of five entries to a row.
BoardWork heat_on_engines(const HeatGrid& grid, bool reorder, int steps, const Board& board) {
    BoardWork work = work_on_solver_image(board);
    if (!work.obstacle.empty()) {
        return work;
    }
    const EngineCycles engines(board);
    const std::int64_t size = std::int64_t{grid.side} * grid.side;
    const auto cells = static_cast<double>(size);
    work.resident_bytes = (grid.unstructured ? 66 : 16) * cells;
    work.vector_bytes = 16 * cells;
    if (!grid.unstructured) {
        work.kernels = {{"heat-steps", size, 1, engines.heat_steps(grid.side, steps)}};
        return work;
    }
    const double in_order = cells * (2 * grid.side > Band::kept_entries ? 3 : 1);
    const double loaded =
        std::max(in_order, loaded_when_scattered(cells, 4 * scattered_neighbours(grid, reorder)));
    work.kernels = {{"heat-table", size, 1.0 * steps,
                     steps * engines.product(even_bands(cells, 5, loaded), cells, 2)}};
    return work;
}

BoardWork heat_work(const HeatGrid& grid, bool reorder, double steps, const Design& design) {
    const std::int64_t size = std::int64_t{grid.side} * grid.side;
    const auto cells = static_cast<double>(size);
    if (!grid.unstructured && design.single_task()) {
        return {{line_buffer_work(grid.side, steps, design)}, 1, 0, 16 * cells};
    }
    const double cycles = steps * cells * design.interval;
    if (!grid.unstructured) {
        return {
            {{"heat-pass", size, steps, cycles / design.lanes_or(heat_lanes), steps * 16 * cells}},
            1,
            0,
            16 * cells};
    }
    const bool short_distances = reorder && grid.side <= std::numeric_limits<std::int16_t>::max();
    const double table = short_distances ? 8 : 16;
    constexpr int vector_unroll = 4;
    return {{{"heat-table", size, steps,
              cycles / design.lanes_or(design.single_task() ? vector_unroll : 1),
              steps * cells * (16 + unstructured_bytes(grid, reorder, table))}},
            1,
            0,
            (20 + table) * cells};
}

/// The steps from one regrid to the next.
struct MeshSpell {
    double steps = 0;
    double blocks = 0;
    bool has_levels = false;
};

struct MeshCount {
    double steps = 0;
    double block_steps = 0;
    double most_blocks = 0;
    std::vector<MeshSpell> spells;
};

MeshCount follow_mesh(AmrOptions options, const Device& counter) {
    options.num_vars = 1;
    options.stages_per_ts = 0;
    MeshCount count;
    const bool regrids =
        options.refine_freq > 0 && options.num_refine > 0 && !options.uniform_refine;
    const auto on_step = [&](int step, std::span<const AmrBlock> blocks) {
        count.steps = step;
        if (step > 0) {
            count.block_steps += count.spells.back().blocks;
            ++count.spells.back().steps;
        }
        if (step == 0 || (regrids && step % options.refine_freq == 0)) {
            const auto [coarsest, finest] = std::ranges::minmax(blocks, {}, &AmrBlock::level);
            count.spells.push_back(
                {0, static_cast<double>(blocks.size()), coarsest.level != finest.level});
            count.most_blocks = std::max(count.most_blocks, count.spells.back().blocks);
        }
    };
    run_amr(counter, options, {on_step});
    return count;
}

BoardWork amr_on_engines(const AmrOptions& options, const MeshCount& mesh, const Board& board) {
    constexpr double most_cells = 32'768;
    constexpr double most_stages_of_launch = 1024;
    const double cells = 1.0 * options.cells[0] * options.cells[1] * options.cells[2];
    if (cells > most_cells || options.schedule != AmrSchedule::all_blocks || options.host_copies) {
        return {.obstacle = fmt::format(
                    "the engine's formula is for the schedule all-blocks with no "
                    "host copies, and blocks of up to {} cells; --launch estimates a SYCL design",
                    most_cells)};
    }
    const EngineCycles engines(board);
    KernelWork sweeps{"amr-sweep", static_cast<std::int64_t>(cells)};
    for (const MeshSpell& spell : mesh.spells) {
        const double stages = spell.steps * options.stages_per_ts;
        if (const double launches = std::ceil(stages / most_stages_of_launch); launches > 0) {
            sweeps.calls += launches;
            sweeps.cycles += launches * engines.sweeps(options, spell.blocks, spell.has_levels,
                                                       stages / launches);
        }
    }
    return {.kernels = {sweeps},
            .resident_bytes = mesh.most_blocks * options.num_vars * 16 * cells,
            .vector_bytes = mesh.most_blocks * options.num_vars * 16 * cells,
            .area = amr_image_area(),
            .budget = usable_area(board)};
}

BoardWork amr_work(const AmrOptions& options, const MeshCount& mesh, const Design& design) {
    constexpr double on_chip_side = 10;
    constexpr int usual_unroll = 2;
    double cells = 1;
    double padded_cells = 1;
    for (const double side : options.cells) {
        cells *= side;
        padded_cells *= side + 2 * std::ceil(side / on_chip_side);
    }
    double ghosts = 0;
    for (const double side : options.cells) {
        ghosts += 2 * cells / side;
    }
    const AmrSchedule schedule = options.schedule;
    const double sweeps_in_step = options.stages_per_ts * (options.stencil == 7 ? 1.0 : 3.0);
    const double variables = options.num_vars;
    const double block_sweeps = mesh.block_steps * sweeps_in_step;
    const double at_once = schedule == AmrSchedule::per_variable ? 1 : variables;
    const double block_launches = block_sweeps * variables / at_once;
    const double cycles_of_launch =
        design.single_task()
            ? std::ceil(at_once / design.lanes_or(usual_unroll)) * (padded_cells + cells)
            : at_once * cells / design.lanes_or(1);
    const double bytes = block_sweeps * variables * 8 * (2 * cells + ghosts);
    const double calls =
        schedule == AmrSchedule::all_blocks ? mesh.steps * sweeps_in_step : block_launches;
    const bool waits = schedule == AmrSchedule::per_block || schedule == AmrSchedule::per_variable;
    return {{{"amr-sweep", static_cast<std::int64_t>(cells), calls,
              block_launches * cycles_of_launch * design.interval, bytes}},
            waits ? calls * (options.host_copies ? 2 : 1) : 0,
            options.host_copies ? bytes : 0,
            options.host_copies ? 0 : mesh.most_blocks * variables * 16 * cells};
}

}  // namespace

Workload heat_workload(const HeatGrid& grid, const HeatOptions& options) {
    if (!(grid.shuffle >= 0) || (!grid.unstructured && (grid.shuffle > 0 || grid.full_shuffle))) {
        throw InputError("--shuffle takes full or a number from 0, and an unstructured grid.");
    }
    const int steps = options.steps;
    return {
        "heat",
        fmt::format("{0} x {0} {1} grid: {2}", grid.side,
                    grid.unstructured ? "unstructured" : "structured", format_count(steps, "step")),
        steps,
        true,
        PublishedMiss{0.0362, 1.23, "ratios of times in the heat slides"},
        [grid, steps, reorder = options.reorder](const Board& board, const Design& design) {
            return design.has_engines ? heat_on_engines(grid, reorder, steps, board)
                                      : heat_work(grid, reorder, steps, design);
        }};
}

Workload amr_workload(const AmrOptions& options, const Device& counter) {
    const MeshCount mesh = follow_mesh(options, counter);
    const auto stages = static_cast<std::int64_t>(mesh.steps) * options.stages_per_ts;
    return {"amr",
            fmt::format("{} in up to {}: {}, {}{}", format_count(options.num_vars, "variable"),
                        format_count(static_cast<std::int64_t>(mesh.most_blocks), "block"),
                        format_count(stages, "stage"), to_string(options.schedule),
                        options.host_copies ? " with host copies" : ""),
            stages,
            true,
            PublishedMiss{0.204, 0.773, "times and ratios of the miniAMR slides"},
            [options, mesh](const Board& board, const Design& design) {
                return design.has_engines ? amr_on_engines(options, mesh, board)
                                          : amr_work(options, mesh, design);
            }};
}

}  // namespace wavelane::tools
