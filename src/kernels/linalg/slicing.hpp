#pragma once

// Conversion to the sliced format. `Rows` is anything whose row(i) has a length, ascending
// column(k) and value(k). The longest row of a slice is its guide: it sets the width and the bases.

#include <bit>
#include <cstdint>
#include <type_traits>

#include "kernels/atomic.hpp"
#include "kernels/linalg/sliced.hpp"
#include "kernels/linalg/vector.hpp"

namespace wavelane::kernels {

struct SliceGrid {
    Index rows;
    Index columns;
    int lane_shift;

    [[nodiscard]] HOST_DEVICE int row_shift() const { return 5 - lane_shift; }
    [[nodiscard]] HOST_DEVICE Index first_row(Index slice) const { return slice << row_shift(); }
    [[nodiscard]] HOST_DEVICE Index slice_of(Index row) const { return row >> row_shift(); }
    [[nodiscard]] Index slice_count() const { return slice_of(rows - 1) + 1; }
};

struct SlicePlan {
    static constexpr std::int32_t not_diagonal = 1;
    static constexpr std::int32_t not_narrow = 2;
    Index guide;
    Index width;
    std::int32_t misfits;

    [[nodiscard]] HOST_DEVICE SliceForm form() const {
        if ((misfits & not_diagonal) == 0) {
            return SliceForm::diagonal;
        }
        return (misfits & not_narrow) == 0 ? SliceForm::narrow : SliceForm::wide;
    }
};

struct SliceTotals {
    Offset steps = 0;
    Offset nonzeros = 0;
};

/// The largest sum of magnitudes in a row.
template <class Rows>
struct LargestRowSum : Maximizing {
    static constexpr const char* name = "largest-row-sum";
    Rows source;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const auto row = source.row(i);
        double sum = 0;
        for (Index k = 0; k < row.length; ++k) {
            sum += std::fabs(row.value(k));
        }
        return sum;
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return source.pass(8); }
};

/// Finds each slice's guide and width.
template <class Rows>
struct MeasureSlices {
    static constexpr const char* name = "measure-slices";
    static constexpr Shape shape = Shape::reduction;
    using Value = SliceTotals;
    Rows source;
    SliceGrid grid;
    SlicePlan* plans;
    Value* result;

    HOST_DEVICE static Value join(const Value& a, const Value& b) {
        return {a.steps + b.steps, a.nonzeros + b.nonzeros};
    }
    HOST_DEVICE Value operator()(Index slice) const {
        const Index first = grid.first_row(slice);
        const Index end = smaller(grid.first_row(slice + 1), grid.rows);
        Index guide = first;
        Index longest = 0;
        Offset nonzeros = 0;
        for (Index i = first; i < end; ++i) {
            const Index length = source.row(i).length;
            nonzeros += length;
            guide = length > longest ? i : guide;
            longest = larger(longest, length);
        }
        bool diagonal = grid.lane_shift == 0;
        if (diagonal && longest > 0) {
            const auto row = source.row(guide);
            const Index lane = guide - first;
            diagonal = row.column(0) >= lane &&
                       row.column(longest - 1) - lane + slice_lanes <= grid.columns;
        }
        const Index width = (longest + (1 << grid.lane_shift) - 1) >> grid.lane_shift;
        plans[slice] = {guide, width, diagonal ? 0 : SlicePlan::not_diagonal};
        return {width, nonzeros};
    }
    [[nodiscard]] Cost cost(Index n) const { return per_item(grid.rows, 8) + per_item(n, 12); }
};

/// Rules out the forms that a row does not fit.
template <class Rows>
struct ClassifySlices {
    static constexpr const char* name = "classify-slices";
    static constexpr Shape shape = Shape::index;
    Rows source;
    SliceGrid grid;
    SlicePlan* plans;

    HOST_DEVICE void operator()(Index i) const {
        SlicePlan& plan = plans[grid.slice_of(i)];
        const auto row = source.row(i);
        const auto guide = source.row(plan.guide);
        const std::int32_t known = atomic_load(&plan.misfits);
        const Index step_start = -(1 << grid.lane_shift);
        std::uint32_t spread = 0;
        bool shifted_copy = true;
        for (Index k = 0; k < row.length; ++k) {
            const Index distance = row.column(k) - guide.column(k & step_start);
            spread |= static_cast<std::uint32_t>(distance + 0x8000);
            shifted_copy &= distance == i - plan.guide;
        }
        std::int32_t misfits = spread > 0xFFFFU ? SlicePlan::not_narrow : 0;
        if (!shifted_copy && (known & SlicePlan::not_diagonal) == 0) {
            Index matched = 0;
            for (Index k = 0; k < guide.length && matched < row.length; ++k) {
                matched += row.column(matched) - i == guide.column(k) - plan.guide ? 1 : 0;
            }
            misfits |= matched < row.length ? SlicePlan::not_diagonal : 0;
        }
        if ((misfits & ~known) != 0) {
            atomic_or(&plan.misfits, misfits);
        }
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return source.pass(4); }
};

/// Counts each slice's steps and units, packed in one number so that one scan places both.
struct SizeSlices {
    static constexpr const char* name = "size-slices";
    static constexpr Shape shape = Shape::index;
    const SlicePlan* plans;
    Offset* sizes;

    HOST_DEVICE void operator()(Index slice) const {
        const Offset width = plans[slice].width;
        sizes[slice] = (width << 32) + width * static_cast<int>(plans[slice].form());
    }
    HOST_DEVICE static std::uint32_t steps(Offset size) { return size >> 32; }
    HOST_DEVICE static std::uint32_t units(Offset size) { return size & 0xFFFFFFFF; }
    static Cost cost(Index n) { return per_item(n, 20); }
};

struct PlaceSlices {
    static constexpr const char* name = "place-slices";
    static constexpr Shape shape = Shape::index;
    const SlicePlan* plans;
    const Offset* starts;
    Slice* slices;

    HOST_DEVICE void operator()(Index slice) const {
        slices[slice] = {SizeSlices::steps(starts[slice]), SizeSlices::units(starts[slice]),
                         plans[slice].width, plans[slice].form()};
    }
    static Cost cost(Index n) { return per_item(n, 36); }
};

/// Writes a row's lanes. Launched for the rows that pad the last slice too.
template <class Rows, class Stored>
struct FillSlices {
    static constexpr const char* name = "fill-slices";
    static constexpr Shape shape = Shape::index;
    Rows source;
    SliceGrid grid;
    const SlicePlan* plans;
    const Slice* slices;
    Index* bases;
    std::int16_t* offsets;
    Stored* values;
    std::int32_t* tails;

    HOST_DEVICE void operator()(Index i) const {
        const Index number = grid.slice_of(i);
        const Slice slice = slices[number];
        const Index guide_row = plans[number].guide;
        const auto guide = source.row(guide_row);
        auto row = source.row(smaller(i, grid.rows - 1));
        row.length = i < grid.rows ? row.length : 0;
        const Index place = i - grid.first_row(number);
        const Offset first_slot = Offset{slice.first_step} * slice_lanes;
        if (i == guide_row) {
            for (Index step = 0; step < slice.width; ++step) {
                bases[slice.first_step + step] = guide.column(step << grid.lane_shift) -
                                                 (slice.form == SliceForm::diagonal ? place : 0);
            }
        }
        if (slice.form == SliceForm::diagonal) {
            Index k = 0;
            for (Index step = 0; step < slice.width; ++step) {
                const bool present =
                    k < row.length && row.column(k) - i == guide.column(step) - guide_row;
                store(first_slot + Offset{step} * slice_lanes + place,
                      present ? row.value(k++) : 0);
            }
            return;
        }
        std::int16_t* narrow = offsets + Offset{slice.first_unit} * slice_lanes;
        const Index lanes = 1 << grid.lane_shift;
        for (Index k = 0; k < slice.width * lanes; ++k) {
            const Offset slot =
                Offset{k >> grid.lane_shift} * slice_lanes + place * lanes + (k & (lanes - 1));
            const Index base = guide.column(k & -lanes);
            const Index column = k < row.length ? row.column(k) : base;
            if (slice.form == SliceForm::narrow) {
                narrow[slot] = static_cast<std::int16_t>(column - base);
            } else {
                reinterpret_cast<Index*>(narrow)[slot] = column;
            }
            store(first_slot + slot, k < row.length ? row.value(k) : 0);
        }
    }

    HOST_DEVICE void store(Offset slot, double value) const {
        const auto head = static_cast<Stored>(value);
        values[slot] = head;
        if constexpr (std::is_same_v<Stored, float>) {
            if (tails != nullptr) {
                const std::int64_t gap = std::bit_cast<std::int64_t>(value) -
                                         std::bit_cast<std::int64_t>(static_cast<double>(head));
                // Only a value below float's range leaves a wider gap, and it is negligible.
                tails[slot] = gap == static_cast<std::int32_t>(gap) ? gap : 0;
            }
        }
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return source.pass(12 + sizeof(Stored)); }
};

}  // namespace wavelane::kernels
