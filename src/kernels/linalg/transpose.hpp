#pragma once

// A transpose: count, place in any order, then sort, so that the result is repeatable. Zeros are
// left out, since a sliced matrix is padded with them.

#include "kernels/atomic.hpp"
#include "kernels/linalg/sliced.hpp"

namespace wavelane::kernels {

/// A sliced matrix as a source of rows, padding included.
template <class Stored>
struct SlicedRows {
    Sliced<Stored> matrix;

    struct Row {
        const Sliced<Stored>& matrix;
        Slice slice;
        int first_lane;
        Index length;

        [[nodiscard]] HOST_DEVICE int lane(Index k) const {
            return first_lane + (k & ((1 << matrix.lane_shift) - 1));
        }
        [[nodiscard]] HOST_DEVICE Index column(Index k) const {
            return matrix.column(slice, k >> matrix.lane_shift, lane(k));
        }
        [[nodiscard]] HOST_DEVICE double value(Index k) const {
            return matrix.template value<double>(slice, k >> matrix.lane_shift, lane(k));
        }
    };

    [[nodiscard]] HOST_DEVICE Row row(Index i) const {
        const Offset lane = Offset{i} << matrix.lane_shift;
        const Slice slice = matrix.slices[lane / slice_lanes];
        return {matrix, slice, static_cast<int>(lane % slice_lanes),
                slice.width << matrix.lane_shift};
    }
    [[nodiscard]] Cost pass(double /*bytes*/) const { return {static_cast<double>(matrix.bytes)}; }
};

/// Advances a column's cursor for each of its entries. Without `columns`, that only counts them.
template <class Rows>
struct TransposeRows {
    static constexpr const char* name = "transpose-rows";
    static constexpr Shape shape = Shape::index;
    Rows source;
    Offset* cursors;
    Index* columns;
    double* values;

    HOST_DEVICE void operator()(Index i) const {
        transpose_row(i, [](Offset* cursor) { return atomic_add(cursor, 1); });
    }
    template <class Advance>
    HOST_DEVICE void transpose_row(Index i, Advance advance) const {
        const auto row = source.row(i);
        for (Index k = 0; k < row.length; ++k) {
            if (const double value = row.value(k); value != 0) {
                const Offset place = advance(cursors + row.column(k));
                if (columns != nullptr) {
                    columns[place] = i;
                    values[place] = value;
                }
            }
        }
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return source.pass(columns != nullptr ? 32 : 20); }
};

/// Shell's sort of each row by its columns, with Knuth's gaps.
struct SortRows {
    static constexpr const char* name = "sort-rows";
    static constexpr Shape shape = Shape::index;
    const Offset* offsets;
    Offset entries;
    Index* columns;
    double* values;

    HOST_DEVICE void operator()(Index i) const {
        const Offset first = offsets[i];
        const Offset end = offsets[i + 1];
        Offset gap = 1;
        while (gap < (end - first) / 9) {
            gap = 3 * gap + 1;
        }
        for (; gap > 0; gap /= 3) {
            for (Offset entry = first + gap; entry < end; ++entry) {
                const Index column = columns[entry];
                const double value = values[entry];
                Offset place = entry;
                for (; place >= first + gap && columns[place - gap] > column; place -= gap) {
                    columns[place] = columns[place - gap];
                    values[place] = values[place - gap];
                }
                columns[place] = column;
                values[place] = value;
            }
        }
    }
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, 8) + Cost{24 * static_cast<double>(entries)};
    }
};

}  // namespace wavelane::kernels
