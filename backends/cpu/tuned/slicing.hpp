#pragma once

// Conversion to the sliced format a slice at a time, so that its header and guide are read once.

#include <algorithm>

#include "cpu/launch.hpp"
#include "cpu/prefetch.hpp"
#include "kernels/linalg/slicing.hpp"

namespace wavelane::cpu {

/// For a slice whose rows all exist and have one lane each, without tails.
template <class Rows, class Stored>
void fill_slice(const kernels::FillSlices<Rows, Stored>& kernel, Index number) {
    using kernels::slice_lanes;
    using kernels::SliceForm;
    const kernels::Slice slice = kernel.slices[number];
    // The guide's row leaves the bases.
    kernel(kernel.plans[number].guide);
    const Index* bases = kernel.bases + slice.first_step;
    Stored* values = kernel.values + Offset{slice.first_step} * slice_lanes;
    std::int16_t* narrow = kernel.offsets + Offset{slice.first_unit} * slice_lanes;
    auto* wide = reinterpret_cast<Index*>(narrow);
    const Offset slots = Offset{slice.width} * slice_lanes;
    if (slice.form != SliceForm::diagonal) {
        std::fill_n(values, slots, 0);
    }
    if (slice.form == SliceForm::narrow) {
        std::fill_n(narrow, slots, 0);
    }
    for (Index step = 0; slice.form == SliceForm::wide && step < slice.width; ++step) {
        std::fill_n(wide + Offset{step} * slice_lanes, slice_lanes, bases[step]);
    }
    for (int lane = 0; lane < slice_lanes; ++lane) {
        const auto row = kernel.source.row(number * slice_lanes + lane);
        if constexpr (std::is_same_v<Rows, kernels::Csr>) {
            fetch_ahead(row.columns);
            fetch_ahead(row.values);
        }
        const auto fill_row = [&](const auto& store_column) {
            for (Index k = 0; k < row.length; ++k) {
                const Offset slot = Offset{k} * slice_lanes + lane;
                store_column(slot, k);
                values[slot] = static_cast<Stored>(row.value(k));
            }
        };
        if (slice.form == SliceForm::narrow) {
            fill_row([&](Offset slot, Index k) {
                narrow[slot] = static_cast<std::int16_t>(row.column(k) - bases[k]);
            });
        } else if (slice.form == SliceForm::wide) {
            fill_row([&](Offset slot, Index k) { wide[slot] = row.column(k); });
        } else if (row.length == slice.width) {
            fill_row([](Offset /*slot*/, Index /*k*/) {});
        } else {
            kernel(number * slice_lanes + lane);
        }
    }
}

template <class Rows, class Stored>
[[gnu::flatten]] void fill_slices(const kernels::FillSlices<Rows, Stored> kernel, Part part) {
    for (Index number = part.first; number < part.end; ++number) {
        fill_slice(kernel, number);
    }
}

template <class Rows, class Stored>
void launch_tuned(const Team& team, const kernels::FillSlices<Rows, Stored>& kernel, Index n) {
    if (kernel.tails != nullptr || kernel.grid.lane_shift > 0) {
        launch_portable(team, kernel, n);
        return;
    }
    const Index whole_slices = kernel.grid.slice_of(kernel.grid.rows);
    team.run(whole_slices, [&](Part part) { fill_slices(kernel, part); });
    run_indices(kernel, {0, kernel.grid.first_row(whole_slices), n});
}

}  // namespace wavelane::cpu
