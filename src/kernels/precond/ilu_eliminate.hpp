#pragma once

// The elimination of ILU(0), a row at a time (Saad, 2003, algorithm 10.4).

#include <cmath>
#include <type_traits>

#include "kernels/precond/ilu_factors.hpp"
#include "kernels/precond/small_blocks.hpp"

namespace wavelane::kernels {

/// A place in a row of ascending columns.
struct ColumnCursor {
    static constexpr Index none = INT32_MAX;
    const Index* columns;
    Offset entry;
    Offset end;

    /// Moves on to the first column that is at least `wanted`, and returns it. It bisects a long
    /// row, so a hub's neighbours do not each walk all of its row.
    HOST_DEVICE Index seek(Index wanted) {
        constexpr Offset short_walk = 16;
        if (end - entry > 2 * short_walk && columns[entry + short_walk] < wanted) {
            for (Offset length = end - entry; length > short_walk; length -= length / 2) {
                entry += columns[entry + length / 2] <= wanted ? length / 2 : 0;
            }
        }
        for (; entry < end; ++entry) {
            if (columns[entry] >= wanted) {
                return columns[entry];
            }
        }
        return none;
    }
};

template <class T, bool Blocks>
struct IluEliminate : IluStep<T, Blocks> {
    static constexpr const char* name = "ilu-eliminate";
    /// Under this part of the matrix's own entry, a pivot is taken for rounding.
    static constexpr T vanishing = std::is_same_v<T, float> ? 1e-5 : 1e-12;
    using IluStep<T, Blocks>::factors;
    using Cursor = ColumnCursor;

    HOST_DEVICE void operator()(Index item) const { this->dispatch(*this, item); }

    template <class Size>
    HOST_DEVICE void run(Size size, Index begin, Index end) const {
        const Triangle<T>& upper = factors.upper;
        for (Index place = begin; place < end; ++place) {
            T* pivot = factors.inverse_pivots + Offset{place} * size.area();
            const T given = *pivot;
            T scale = 0;
            for (int k = 0; k < size.area(); ++k) {
                scale = larger(scale, std::fabs(pivot[k]));
            }
            subtract_earlier_rows(size, place, pivot);
            // A pivot that has changed its sign would make a definite matrix's factors indefinite.
            if (!Blocks && given != 0 && !(*pivot / given > vanishing)) {
                *pivot = given;
            }
            invert_block(size, pivot, scale);
            for (Offset entry = upper.offsets[place]; entry < upper.offsets[place + 1]; ++entry) {
                multiply_from_left(size, pivot, upper.values + entry * size.area());
            }
        }
    }

    template <class Size>
    HOST_DEVICE void subtract_earlier_rows(Size size, Index place, T* pivot) const {
        const Triangle<T>& lower = factors.lower;
        const Triangle<T>& upper = factors.upper;
        const Offset end = lower.offsets[place + 1];
        for (Offset entry = lower.offsets[place]; entry < end; ++entry) {
            const Index earlier = lower.columns[entry];
            T* coupling = lower.values + entry * size.area();
            Cursor terms{upper.columns, upper.offsets[earlier], upper.offsets[earlier + 1]};
            const auto subtract = [&](T* target) {
                subtract_block_product(size, target, coupling,
                                       upper.values + terms.entry++ * size.area());
            };
            for (Cursor left{lower.columns, entry + 1, end}; meet(left, terms);) {
                subtract(lower.values + left.entry++ * size.area());
            }
            if (terms.seek(place) == place) {
                subtract(pivot);
            }
            for (Cursor right{upper.columns, upper.offsets[place], upper.offsets[place + 1]};
                 meet(right, terms);) {
                subtract(upper.values + right.entry++ * size.area());
            }
            multiply_from_right(size, coupling,
                                factors.inverse_pivots + Offset{earlier} * size.area());
        }
    }

    /// Moves both on to the next column that they share, if there is one.
    HOST_DEVICE static bool meet(Cursor& own, Cursor& terms) {
        for (Index column = own.seek(0); column != Cursor::none;) {
            const Index next = terms.seek(column);
            if (next == column) {
                return true;
            }
            column = own.seek(next);
        }
        return false;
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return factors.pass(this->runs.count, 4); }
};

}  // namespace wavelane::kernels
