#include <algorithm>
#include <bit>

#include "rtl/kernels/launches.hpp"

namespace wavelane::rtl {
namespace {

/// A grid that is wider than the line buffers goes in strips, which overlap by their halos.
void run_pass(Engines& engines, const kernels::WindowPass<kernels::HeatRule>& pass) {
    const Design& design = engines.require(Image::solver);
    const Index pitch = pass.grid.pitch() / beat_words;
    const std::uint64_t from = engines.beat_of(pass.from, Arrays::Access::read);
    const std::uint64_t to = engines.beat_of(pass.to, Arrays::Access::write);
    engines.set(Register::first_scalar, std::bit_cast<std::uint64_t>(pass.rule.r));
    engines.set(Register::steps, pass.steps);
    engines.set(Register::rows, pass.grid.rows);
    engines.set(Register::stride, pitch);
    for (Index first = 0; first < pitch;) {
        const Index first_read = std::max(first - 1, 0);
        const Index end_read = std::min(first_read + design.heat_beats, pitch);
        const Index end = end_read < pitch ? end_read - 1 : pitch;
        engines.set(Register::first_input, from + first_read);
        engines.set(Register::first_output, to + first);
        engines.set(Register::row_beats, end_read - first_read);
        engines.set(Register::written_beats, end - first);
        engines.set(Register::beats, Offset{end_read - first_read} * pass.grid.rows);
        engines.set(Register::last_words,
                    last_words_of(end < pitch ? beat_words : pass.grid.columns));
        engines.set(Register::flags, bit(Flag::reads_first) | bit(Flag::writes_first) |
                                         bit(Flag::west_halo, first > 0) |
                                         bit(Flag::east_halo, end < pitch));
        engines.add({0, Operation::heat});
        first = end;
    }
    engines.count_useful(static_cast<double>(pass.grid.points()) * pass.steps /
                         (beat_words * design.heat_steps));
}

/// A table is a sparse matrix, so its step is a product. That adds the neighbours in another order
/// than the rule does.
template <class Distance>
void step_by_product(Engines& engines, const kernels::HeatTableStep<Distance>& kernel, Index n) {
    const BoardMatrix& laplacian = engines.derive({"table", {kernel.table}, {n}}, [&] {
        return engines.upload(n, [&](Index i, std::vector<RowEntry>& entries) {
            entries.push_back({i, -4});
            for (const Distance distance : kernel.table[i].distances) {
                if (distance != 0) {
                    entries.push_back({i + distance, 1});
                }
            }
            std::ranges::sort(entries, {}, &RowEntry::column);
        });
    });
    engines.run(n, {Formula::add_product,
                    {kernel.from},
                    {kernel.to},
                    {kernel.rule.r},
                    nullptr,
                    &laplacian,
                    kernel.from});
}

}  // namespace

void launch(Engines& engines, const kernels::HeatSteps& kernel, Index n) {
    const Design& design = engines.require(Image::solver);
    if (n == 0) {
        return;
    }
    if (kernel.grid.pitch() > design.heat_beats * beat_words) {
        kernels::for_each_pass(kernel, design.heat_steps,
                               [&](const auto& pass) { run_pass(engines, pass); });
        return;
    }
    // A single strip writes only what it has read, so it may stay in place. That spares the further
    // pass by which the result would reach the right field.
    double* target = kernel.fields[kernel.steps % 2];
    for (int done = 0; done < kernel.steps; done += design.heat_steps) {
        run_pass(engines, {kernel.rule, kernel.grid, done == 0 ? kernel.fields[0] : target, target,
                           std::min(design.heat_steps, kernel.steps - done)});
    }
}

void launch(Engines& engines, const kernels::HeatTableStep<std::int16_t>& kernel, Index n) {
    step_by_product(engines, kernel, n);
}

void launch(Engines& engines, const kernels::HeatTableStep<Index>& kernel, Index n) {
    step_by_product(engines, kernel, n);
}

}  // namespace wavelane::rtl
