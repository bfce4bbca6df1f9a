// The sweeps of the adaptive mesh. A pass of the engine takes its ghosts ready made, and makes
// those of the next. So the first sweep follows a pass that only makes ghosts.

#include <algorithm>
#include <bit>
#include <cstring>

#include "rtl/kernels/ghost_plan.hpp"
#include "rtl/kernels/launches.hpp"

namespace wavelane::rtl {
namespace {

using kernels::amr::octants;
using kernels::amr::Sweep;
using Access = Arrays::Access;

/// Ghosts on the board.
struct Ghosts {
    double* values = nullptr;
    Offset lines_of_variable = 0;
};

/// A list of jobs on the board.
struct Jobs {
    const double* list = nullptr;
    Offset beats = 0;
};

Jobs upload_jobs(Engines& engines, const std::vector<GhostJob>& jobs) {
    static_assert(sizeof(GhostJob) == sizeof(double));
    double* list = engines.temporary(std::ssize(jobs));
    engines.arrays().for_host(list, Access::write);
    std::memcpy(list, jobs.data(), jobs.size() * sizeof(GhostJob));
    return {list, (std::ssize(jobs) - 1) / beat_words + 1};
}

/// Whatever is null is left out: `to`, `sums`, the ghosts and the jobs.
void run_sweep(Engines& engines, const Sweep& sweep, int variables, Ghosts ghosts, Jobs jobs,
               Ghosts next) {
    const auto place = [&](std::size_t unit, const double* array, Offset first, Access access) {
        return array != nullptr ? engines.place_in(unit, array + first, access) : 0;
    };
    const Offset first_cell = Offset{sweep.first_block} * sweep.block.cells();
    const Offset run_octets = Offset{sweep.blocks} * sweep.block.cells() / octants;
    using S = SweepSetting;
    engines.set_up<S>({
        {S::scale, std::bit_cast<std::uint64_t>(sweep.stencil.scale)},
        {S::axes, sweep.stencil.axes},
        {S::half_x, sweep.block.half_x},
        {S::half_y, sweep.block.half_y},
        {S::half_z, sweep.block.half_z},
        {S::blocks, sweep.blocks},
        {S::variables, variables},
        {S::tiles, variables * sweep.blocks},
        {S::run_octets, run_octets},
        {S::variable_stride, sweep.variable_stride / octants},
        {S::from, place(beat_bytes, sweep.from, first_cell, Access::read)},
        {S::to, place(beat_bytes, sweep.to, first_cell, Access::write)},
        {S::ghosts, place(beat_bytes, ghosts.values, 0, Access::read)},
        {S::ghost_beats, ghosts.lines_of_variable * vector_channels},
        {S::jobs, place(beat_bytes, jobs.list, 0, Access::read)},
        {S::job_beats, jobs.beats},
        {S::next_ghosts, place(line_bytes, next.values, 0, Access::write)},
        {S::next_ghost_lines, next.lines_of_variable},
        {S::sums, place(sizeof(double), sweep.sums, Offset{sweep.first_block} * sweep.pieces(),
                        Access::write)},
        {S::sums_stride, sweep.sums_stride},
        {S::pieces, sweep.pieces()},
        {S::outputs, (sweep.to != nullptr ? 1 : 0) + (jobs.list != nullptr ? 2 : 0) +
                         (sweep.sums != nullptr ? 4 : 0)},
    });
    engines.add({0, Operation::sweep});
    if (sweep.stencil.axes != 0) {
        engines.count_useful(static_cast<double>(run_octets) * variables);
    }
}

void make_ghosts(Engines& engines, Sweep sweep, int variables, GhostPlan::Run sources, Jobs jobs,
                 Ghosts ghosts) {
    sweep.first_block = sources.first_block;
    sweep.blocks = sources.blocks;
    sweep.stencil = {0, 1};
    sweep.to = sweep.sums = nullptr;
    run_sweep(engines, sweep, variables, {}, jobs, ghosts);
}

/// Does what needs the host. That may run the queue, so it comes before any temporary array.
void prepare(Engines& engines, const Sweep& sweep, Index tiles) {
    if (sweep.block.cells() / octants > engines.require(Image::amr).tile_octets ||
        sweep.variable_stride % octants != 0 || tiles % sweep.blocks != 0) {
        throw NoEngine();
    }
    engines.arrays().for_host(sweep.links, Access::read);
    engines.arrays().for_host(sweep.given.values, Access::read);
    // The engine writes a tile's whole sum to its first piece.
    if (sweep.sums != nullptr && sweep.pieces() > 1) {
        engines.arrays().for_host(sweep.sums, Access::write);
        for (Index item = 0; item < tiles; ++item) {
            sweep.store_sum(item, 0);
        }
    }
}

}  // namespace

void launch(Engines& engines, const Sweep& kernel, Index n) {
    if (n == 0) {
        return;
    }
    prepare(engines, kernel, n);
    const int variables = n / kernel.blocks;
    const GhostPlan plan(kernel);
    const Ghosts ghosts{engines.temporary(variables * plan.lines_of_variable() * line_words),
                        plan.lines_of_variable()};
    if (plan.has_given()) {
        engines.arrays().for_host(ghosts.values, Access::write);
        plan.copy_given(variables, ghosts.values);
    }
    for (const GhostPlan::Run sources : plan.sources()) {
        make_ghosts(engines, kernel, variables, sources,
                    upload_jobs(engines, plan.jobs_of(sources)), ghosts);
    }
    run_sweep(engines, kernel, variables, ghosts, {}, {});
}

/// The ghosts hold all that a tile needs of others, so the sweeps are in place.
void launch(Engines& engines, const kernels::amr::Stages& kernel, Index n) {
    if (n == 0 || kernel.sweeps == 0) {
        return;
    }
    std::vector<Sweep> sweeps;
    kernel.for_each_sweep(0, 0, [&](const Sweep& sweep) {
        prepare(engines, sweep, n);
        sweeps.push_back(sweep);
    });
    sweeps.resize(kernel.sweeps);

    // The stencils repeat with each stage.
    const GhostPlan::Run all{0, kernel.blocks};
    std::vector<std::pair<Jobs, Offset>> plans;
    Offset most_lines = 0;
    for (int k = 0; k < std::min(kernel.start.sweeps_per_stage, kernel.sweeps); ++k) {
        const GhostPlan plan(sweeps[k]);
        plans.emplace_back(upload_jobs(engines, plan.jobs_of(all)), plan.lines_of_variable());
        most_lines = std::max(most_lines, plan.lines_of_variable());
    }

    // Small blocks have far more ghosts than cells. A pass over 16 MB of them is long enough for
    // its start not to matter, so more variables than that go in turns.
    constexpr Offset enough_lines = 1 << 16;
    const auto width =
        static_cast<int>(std::clamp<Offset>(enough_lines / most_lines, 1, kernel.variables));
    const std::array sides{engines.temporary(width * most_lines * line_words),
                           engines.temporary(width * most_lines * line_words)};
    const auto jobs_for = [&](int k) { return plans[k % plans.size()].first; };
    const auto ghosts_for = [&](int k) {
        return Ghosts{sides[k % 2], plans[k % plans.size()].second};
    };
    for (int first = 0; first < kernel.variables; first += width) {
        const int variables = std::min(width, kernel.variables - first);
        for (int k = 0; k < kernel.sweeps; ++k) {
            Sweep sweep = sweeps[k];
            sweep.from = sweep.to = kernel.field + first * sweep.variable_stride;
            sweep.sums += sweep.sums != nullptr ? first * sweep.sums_stride : 0;
            if (k == 0) {
                make_ghosts(engines, sweep, variables, all, jobs_for(0), ghosts_for(0));
            }
            run_sweep(engines, sweep, variables, ghosts_for(k),
                      k + 1 < kernel.sweeps ? jobs_for(k + 1) : Jobs{}, ghosts_for(k + 1));
        }
    }
}

}  // namespace wavelane::rtl
