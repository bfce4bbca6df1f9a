#pragma once

#include "kernels/kernel.hpp"

namespace wavelane::kernels {

/// Compressed sparse rows on a device, with ascending columns. Entries read as scale × stored.
struct Csr {
    const Offset* offsets;
    const Offset* ends;  ///< offsets + 1, unless the rows are stored out of order.
    const Index* columns;
    const double* values;
    Offset nonzeros;
    Index rows;
    double scale = 1;
    Index ghosts = 0;  ///< Columns after the last row's, which belong to other ranks.

    [[nodiscard]] HOST_DEVICE Index width() const { return rows + ghosts; }

    struct Row {
        const Index* columns;
        const double* values;
        Index length;
        double scale;

        [[nodiscard]] HOST_DEVICE Index column(Index k) const { return columns[k]; }
        [[nodiscard]] HOST_DEVICE double value(Index k) const { return scale * values[k]; }
    };

    [[nodiscard]] HOST_DEVICE Row row(Index i) const {
        const Offset first = offsets[i];
        return {columns + first, values + first, static_cast<Index>(ends[i] - first), scale};
    }

    /// On a CPU, asks for the columns of the rows that come a little later in a list.
    HOST_DEVICE void fetch_columns_ahead([[maybe_unused]] const Index* list,
                                         [[maybe_unused]] Index length) const {
#if !defined(__CUDA_ARCH__) && !defined(__SYCL_DEVICE_ONLY__)
        constexpr Offset ahead = 8;
        if (length > 2 * ahead) {
            __builtin_prefetch(offsets + list[2 * ahead]);
            __builtin_prefetch(columns + offsets[list[ahead]]);
            __builtin_prefetch(columns + ends[list[ahead]]);
        }
#endif
    }

    /// The stored value in a place, by bisection; zero if there is none.
    [[nodiscard]] HOST_DEVICE double at(Index i, Index column) const {
        Offset first = offsets[i];
        Offset length = ends[i] - first;
        for (; length > 1; length -= length / 2) {
            first += columns[first + length / 2] <= column ? length / 2 : 0;
        }
        return length > 0 && columns[first] == column ? values[first] : 0;
    }

    /// One pass over the rows, reading so many bytes of each entry.
    [[nodiscard]] Cost pass(double bytes = 12, double flops = 0) const {
        const auto entries = static_cast<double>(nonzeros);
        return per_item(rows, sizeof(Offset)) + Cost{entries * bytes, entries * flops};
    }
};

}  // namespace wavelane::kernels
