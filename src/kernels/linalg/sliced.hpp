#pragma once

// Sliced ELLPACK (Monakov, Lokhmotov and Avetisyan, 2010) with compressed columns. A slice has 32
// lanes and is stored step by step, an entry for each lane in every step. A row takes
// 2^lane_shift neighbouring lanes, and is padded with zeros to the slice's width.

#include <bit>
#include <cstdint>
#include <type_traits>

#include "kernels/linalg/csr.hpp"

namespace wavelane::kernels {

inline constexpr int slice_lanes = 32;

enum class SliceForm : std::int32_t {
    diagonal,  ///< column = base of the step + lane
    narrow,    ///< column = base of the step + a 16-bit offset
    wide,      ///< a 32-bit column
};

struct alignas(16) Slice {
    std::uint32_t first_step;
    std::uint32_t first_unit;  ///< A unit is 32 offsets; a step of a wide slice takes two.
    std::int32_t width;
    SliceForm form;
};

/// The double that is `tail` units in the last place away from `head`.
HOST_DEVICE double with_tail(float head, std::int32_t tail) {
    return std::bit_cast<double>(std::bit_cast<std::int64_t>(static_cast<double>(head)) + tail);
}

template <class Stored>
struct Sliced {
    const Slice* slices;
    const Index* bases;
    const std::int16_t* offsets;
    const Stored* values;
    /// Where not null, these extend float values to the doubles they were rounded from.
    const std::int32_t* tails;
    Index rows;
    Index columns;
    Index slice_count;
    int lane_shift;
    Offset nonzeros;
    Offset bytes;
    /// On a CPU, compressed rows may stand in for the slices, which saves their memory.
    Csr in_place{};
    /// Its rows come in threes, and are made of whole 3 × 3 blocks.
    bool in_blocks_of_three = false;

    static Sliced borrow(const Csr& matrix, bool blocks) {
        const double column_bytes = blocks ? 4.0 / 3 : 4;
        return {.rows = matrix.rows,
                .columns = matrix.rows,
                .slice_count = (matrix.rows - 1) / slice_lanes + 1,
                .nonzeros = matrix.nonzeros,
                .bytes = static_cast<Offset>(matrix.pass(8 + column_bytes).bytes),
                .in_place = matrix,
                .in_blocks_of_three = blocks};
    }

    [[nodiscard]] HOST_DEVICE const std::int16_t* narrow_offsets(const Slice& slice) const {
        return offsets + Offset{slice.first_unit} * slice_lanes;
    }
    [[nodiscard]] HOST_DEVICE const Index* wide_columns(const Slice& slice) const {
        return reinterpret_cast<const Index*>(narrow_offsets(slice));
    }

    [[nodiscard]] HOST_DEVICE Index column(const Slice& slice, Index step, int lane) const {
        const Offset slot = Offset{step} * slice_lanes + lane;
        if (slice.form == SliceForm::wide) {
            return wide_columns(slice)[slot];
        }
        const Index base = bases[slice.first_step + step];
        return base + (slice.form == SliceForm::narrow ? narrow_offsets(slice)[slot] : lane);
    }

    template <class Real>
    [[nodiscard]] HOST_DEVICE Real value(const Slice& slice, Index step, int lane) const {
        const Offset slot = (Offset{slice.first_step} + step) * slice_lanes + lane;
        if constexpr (std::is_same_v<Stored, Real>) {
            return values[slot];
        } else {
            return tails != nullptr ? with_tail(values[slot], tails[slot]) : values[slot];
        }
    }

    /// One lane's share of its row's product with x.
    template <class Real>
    [[nodiscard]] HOST_DEVICE Real lane_sum(const Slice& slice, int lane, const Real* x) const {
        Real sum = 0;
        for (Index step = 0; step < slice.width; ++step) {
            sum += value<Real>(slice, step, lane) * x[column(slice, step, lane)];
        }
        return sum;
    }

    /// A product with a vector of Real, and so many more such vectors of the result's length.
    template <class Real>
    [[nodiscard]] Cost product(double more_vectors, double flops_per_row = 0) const {
        return Cost{static_cast<double>(bytes), 2 * static_cast<double>(nonzeros)} +
               per_item(columns, sizeof(Real)) +
               per_item(rows, more_vectors * sizeof(Real), flops_per_row);
    }
};

/// Whether a kernel of Shape::rows adds up a number from each row.
template <class Kernel>
inline constexpr bool sums_rows = requires(Kernel kernel) {
    kernel.result;
};

/// Hands a row's sum to its kernel, and returns the row's share of the kernel's result.
template <class Kernel, class Real>
HOST_DEVICE double finish_row(const Kernel& kernel, Index row, Real sum) {
    if constexpr (sums_rows<Kernel>) {
        return kernel.finish(row, sum);
    } else {
        kernel.finish(row, sum);
        return 0;
    }
}

}  // namespace wavelane::kernels
