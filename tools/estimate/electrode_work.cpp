#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "estimate/workloads.hpp"
#include "support/text_output.hpp"

namespace wavelane::tools {
namespace {

/// In the order of operator_names: multiply, add, divide, exp, sqrt, sincos, erf.
using OperatorCounts = std::array<int, operator_names.size()>;

constexpr OperatorCounts zero_wave_term{7, 3, 0, 1, 0, 0, 1};
constexpr OperatorCounts short_range_term{9, 10, 1, 0, 1, 0, 2};
constexpr OperatorCounts wave_term{7, 6, 0, 0, 0, 1, 0};
/// StructureFactors and WavePotential, which read their phases from tables.
constexpr OperatorCounts own_wave_terms{28, 16, 0, 0, 0, 0, 0};

constexpr ByKernel<const char*> kernel_names{"zero-wave", "short-range", "waves"};

struct ElectrodeSize {
    double atoms = 0;
    double modes = 0;
    bool slab = true;
};

ByKernel<Area> lane_costs(const ElectrodeCase& electrodes, const Board& board) {
    const OperatorCosts& prices =
        electrodes.narrow ? board.narrow_operators : board.double_operators;
    const auto cost = [&prices](const OperatorCounts& counts) {
        Area area;
        for (std::size_t place = 0; place < counts.size(); ++place) {
            area.luts += counts[place] * prices[place].luts;
            area.dsps += counts[place] * prices[place].dsps;
        }
        return area;
    };
    return {cost(zero_wave_term), cost(short_range_term),
            cost(electrodes.own_kernels ? own_wave_terms : wave_term)};
}

/// wavelane visits each pair from both ends. Its two halves of the waves take four modes a term.
ByKernel<double> terms_of(const ElectrodeSize& size, bool own_kernels) {
    const double pairs = size.atoms * size.atoms;
    return {size.slab ? pairs : 0, own_kernels ? pairs : pairs / 2,
            size.atoms * size.modes / (own_kernels ? 2 : 1)};
}

/// Each board holds as many lanes of one kernel as it can, and the boards are the units.
std::optional<LaneSplit> split_by_board(const ElectrodeCase& electrodes, ByKernel<double> terms,
                                        const ByKernel<Area>& costs, Area budget) {
    LaneSplit split{.budget = budget};
    for (std::size_t kernel = 0; kernel < terms.size(); ++kernel) {
        if (terms[kernel] == 0) {
            continue;
        }
        ByKernel<double> alone{};
        alone[kernel] = 1;
        const auto lanes =
            electrodes.lanes ? electrodes.lanes : balance_units(alone, costs, budget);
        if (!lanes) {
            return std::nullopt;
        }
        const int count = split.lanes[kernel] = (*lanes)[kernel];
        terms[kernel] /= count;
        split.area = {std::max(split.area.luts, count * costs[kernel].luts),
                      std::max(split.area.dsps, count * costs[kernel].dsps)};
    }
    constexpr Area one{1, 0};
    const auto boards = balance_units(terms, {one, one, one}, {1.0 * electrodes.boards, 0});
    if (!boards) {
        return std::nullopt;
    }
    split.boards = *boards;
    return split;
}

/// Each board holds all kernels, and takes a part of the rows.
std::optional<LaneSplit> split_by_rows(const ElectrodeCase& electrodes,
                                       const ByKernel<double>& terms, const ByKernel<Area>& costs,
                                       Area budget) {
    const auto lanes = electrodes.lanes ? electrodes.lanes : balance_units(terms, costs, budget);
    if (!lanes) {
        return std::nullopt;
    }
    return LaneSplit{*lanes, {}, area_of(*lanes, costs), budget};
}

ByKernel<double> turns_of(const LaneSplit& split, ByKernel<double> terms, int all_boards) {
    for (std::size_t kernel = 0; kernel < terms.size(); ++kernel) {
        if (terms[kernel] > 0) {
            const int boards = split.boards[kernel] > 0 ? split.boards[kernel] : all_boards;
            terms[kernel] /= 1.0 * split.lanes[kernel] * boards;
        }
    }
    return terms;
}

/// Lanes that the user gives are those of a board with one kernel, if there are boards enough.
std::optional<LaneSplit> faster_split(const ElectrodeCase& electrodes,
                                      const ByKernel<double>& terms, const ByKernel<Area>& costs,
                                      Area budget) {
    const auto by_board = split_by_board(electrodes, terms, costs, budget);
    const auto by_rows = split_by_rows(electrodes, terms, costs, budget);
    if (!by_board || !by_rows || electrodes.lanes) {
        return by_board ? by_board : by_rows;
    }
    const auto slowest = [&](const LaneSplit& split) {
        return std::ranges::max(turns_of(split, terms, electrodes.boards));
    };
    return slowest(*by_board) <= slowest(*by_rows) ? by_board : by_rows;
}

BoardWork electrode_work(const ElectrodeCase& electrodes, const ElectrodeSize& size,
                         const Board& board, const Design& design) {
    const double usable = board.usable_percent / 100;
    const Area budget{electrodes.luts > 0 ? electrodes.luts : std::floor(usable * board.luts),
                      electrodes.dsps > 0 ? electrodes.dsps : std::floor(usable * board.dsps)};
    const ByKernel<Area> costs = lane_costs(electrodes, board);
    const ByKernel<double> terms = terms_of(size, electrodes.own_kernels);

    BoardWork work{.boards = electrodes.boards,
                   .split = faster_split(electrodes, terms, costs, budget)};
    if (!work.split) {
        const Area least = area_of({size.slab ? 1 : 0, 1, size.modes > 0 ? 1 : 0}, costs);
        return {.obstacle = fmt::format("one lane of each kernel takes {} LUTs and {} DSPs, and "
                                        "the budget is {} and {}",
                                        least.luts, least.dsps, budget.luts, budget.dsps)};
    }
    if (const int used = std::reduce(work.split->boards.begin(), work.split->boards.end());
        used > 0) {
        work.boards = used;
    }
    const ByKernel<double> turns = turns_of(*work.split, terms, work.boards);
    const double iterations = electrodes.iterations;
    for (std::size_t kernel = 0; kernel < terms.size(); ++kernel) {
        if (terms[kernel] > 0) {
            // Positions and charges come in once, and potentials go out.
            work.kernels.push_back({kernel_names[kernel], static_cast<std::int64_t>(size.atoms),
                                    iterations, iterations * turns[kernel] * design.interval,
                                    iterations * 40 * size.atoms});
        }
    }
    // The host adds up the kernels' potentials and sends each board the charges, over one link.
    const bool host_iterates = !electrodes.own_kernels || work.boards > 1;
    work.copied_bytes = host_iterates ? iterations * 8 * size.atoms * (3 + work.boards) : 0;
    work.waits = iterations;
    work.resident_bytes = 80 * size.atoms;
    return work;
}

ElectrodeSize size_of_input(ElectrodeInput input, std::array<int, 2> tiles, const Device& counter) {
    try {
        input = input.tiled(tiles[0], tiles[1]);
        const ElectrodeSolver solver(input.system, input.options, counter);
        return {static_cast<double>(input.system.atoms.size()),
                static_cast<double>(solver.setup().modes), !input.system.periodic_z};
    } catch (const ElectrodeError& error) {
        throw InputError(input.explain(error));
    }
}

}  // namespace

Workload electrode_workload(const ElectrodeCase& electrodes, const Device& counter) {
    if (electrodes.input.has_value() == (electrodes.atoms > 0)) {
        throw InputError("give either an INPUT or --atoms N.");
    }
    Workload workload{
        .name = "electrode", .iterations = electrodes.iterations, .has_launch_forms = false};
    ElectrodeSize size{1.0 * electrodes.atoms, electrodes.atoms / 8.0, !electrodes.periodic_z};
    if (electrodes.input) {
        size = size_of_input(*electrodes.input, electrodes.tiles, counter);
        workload.warnings = electrodes.input->warnings;
    }
    size.modes = electrodes.modes > 0 ? electrodes.modes : size.modes;
    workload.description = fmt::format(
        "{}, {}: {} of {} kernels in {} precision", format_count(std::llround(size.atoms), "atom"),
        format_count(std::llround(size.modes), "wave vector"),
        format_count(electrodes.iterations, "iteration"),
        electrodes.own_kernels ? "wavelane's" : "the MetalWalls slides'",
        electrodes.narrow ? "narrow" : "double");
    workload.work_on = [electrodes, size](const Board& board, const Design& design) {
        return electrode_work(electrodes, size, board, design);
    };
    return workload;
}

}  // namespace wavelane::tools
