#pragma once

// y = Pᵀ x from P's own rows. The terms are scattered in fixed point, so that their sums do not
// depend on the order of arrival.

#include <cmath>

#include "kernels/amg/cycle.hpp"
#include "kernels/atomic.hpp"

namespace wavelane::kernels {

struct FixedPointSums {
    std::int64_t* sums;
    const double* largest_input;
    double largest_column;  ///< P's largest sum of magnitudes in a column.

    /// The value of the lowest bit, such that no sum needs more than 62.
    [[nodiscard]] HOST_DEVICE double unit() const {
        return larger(*largest_input * largest_column * 0x1p-62, 0x1p-1000);
    }
};

/// Launched for the rows of P.
template <class T>
struct ScatterTransposed {
    static constexpr const char* name = "transposed-spmv";
    static constexpr Shape shape = Shape::index;
    static constexpr bool scatters = true;
    Sliced<float> matrix;
    const T* x;
    FixedPointSums y;
    double per_unit = 0;

    HOST_DEVICE bool prepare() {
        per_unit = 1 / y.unit();
        return per_unit > 0;
    }
    HOST_DEVICE void operator()(Index row) const {
        const int lanes = 1 << matrix.lane_shift;
        const Offset first_lane = Offset{row} * lanes;
        const Slice slice = matrix.slices[first_lane / slice_lanes];
        const double factor = x[row] * per_unit;
        for (Index k = 0; k < slice.width * lanes; ++k) {
            const Index step = k >> matrix.lane_shift;
            const int lane = static_cast<int>(first_lane % slice_lanes) + (k & (lanes - 1));
            const float value =
                matrix.values[(Offset{slice.first_step} + step) * slice_lanes + lane];
            if (value != 0) {
                atomic_add(y.sums + matrix.column(slice, step, lane),
                           static_cast<std::int64_t>(value * factor));
            }
        }
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.template product<T>(1); }
};

/// Hands the sums to the coarse level, and clears them.
template <class T>
struct FinishTransposed {
    static constexpr const char* name = "transposed-spmv-finish";
    static constexpr Shape shape = Shape::index;
    FixedPointSums y;
    FirstStep<T> coarse;

    HOST_DEVICE void operator()(Index i) const {
        coarse.take(i, static_cast<T>(y.unit() * static_cast<double>(y.sums[i])));
        y.sums[i] = 0;
    }
    static Cost cost(Index n) { return per_item(n, 16 + 3 * sizeof(T), 3); }
};

}  // namespace wavelane::kernels
