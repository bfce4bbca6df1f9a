#pragma once

// The product with a slice, in explicit vectors.

#include <cstdint>
#include <type_traits>

#include "kernels/linalg/sliced.hpp"

namespace wavelane::dpcpp::tuned {

using kernels::slice_lanes;
using kernels::SliceForm;

inline constexpr int vector_lanes = 8;

/// Not sycl::vec, whose loads and conversions go element by element.
template <class T>
using Vector = T __attribute__((ext_vector_type(vector_lanes)));

template <class Wanted, class T>
[[gnu::always_inline]] inline Vector<Wanted> load_as(const T* from) {
    struct [[gnu::packed]] Unaligned {
        Vector<T> values;
    };
    return __builtin_convertvector(reinterpret_cast<const Unaligned*>(from)->values,
                                   Vector<Wanted>);
}

template <class Real, class Place>
[[gnu::always_inline]] inline Vector<Real> gather(const Real* base, const Place* places) {
    Vector<Real> found;
#pragma unroll
    for (int lane = 0; lane < vector_lanes; ++lane) {
        found[lane] = base[places[lane]];
    }
    return found;
}

template <class Real, class Stored>
[[gnu::always_inline]] inline Vector<Real> load_values(const kernels::Sliced<Stored>& matrix,
                                                       Offset slot) {
    const Vector<Real> values = load_as<Real>(matrix.values + slot);
    if constexpr (!std::is_same_v<Stored, Real>) {
        if (matrix.tails != nullptr) {
            const auto bits = __builtin_bit_cast(Vector<std::int64_t>, values);
            return __builtin_bit_cast(Vector<Real>,
                                      bits + load_as<std::int64_t>(matrix.tails + slot));
        }
    }
    return values;
}

template <SliceForm Form, class Stored, class Real>
[[gnu::always_inline]] inline void sum_lanes(const kernels::Sliced<Stored>& matrix,
                                             const kernels::Slice& slice, const Real* x,
                                             Real* sums) {
    constexpr int vectors = slice_lanes / vector_lanes;
    Vector<Real> totals[vectors] = {};
    for (Index step = 0; step < slice.width; ++step) {
        const Real* base = Form == SliceForm::wide ? x : x + matrix.bases[slice.first_step + step];
#pragma unroll
        for (int v = 0; v < vectors; ++v) {
            const Offset slot = Offset{step} * slice_lanes + v * vector_lanes;
            Vector<Real> factors;
            if constexpr (Form == SliceForm::diagonal) {
                factors = load_as<Real>(base + v * vector_lanes);
            } else if constexpr (Form == SliceForm::narrow) {
                factors = gather(base, matrix.narrow_offsets(slice) + slot);
            } else {
                factors = gather(base, matrix.wide_columns(slice) + slot);
            }
            totals[v] +=
                load_values<Real>(matrix, Offset{slice.first_step} * slice_lanes + slot) * factors;
        }
    }
#pragma unroll
    for (int v = 0; v < vectors; ++v) {
        reinterpret_cast<Vector<Real>*>(sums)[v] = totals[v];
    }
}

/// Returns the slices' share of the kernel's result.
template <class Kernel>
[[gnu::always_inline]] inline double run_slices(const Kernel& kernel, Index first, Index end) {
    using Real = typename Kernel::Real;
    const auto& matrix = kernel.matrix;
    const int slice_rows = slice_lanes >> matrix.lane_shift;
    double total = 0;
    for (Index number = first; number < end; ++number) {
        const kernels::Slice slice = matrix.slices[number];
        alignas(Vector<Real>) Real sums[slice_lanes];
        if (slice.form == SliceForm::diagonal) {
            sum_lanes<SliceForm::diagonal>(matrix, slice, kernel.x, sums);
        } else if (slice.form == SliceForm::narrow) {
            sum_lanes<SliceForm::narrow>(matrix, slice, kernel.x, sums);
        } else {
            sum_lanes<SliceForm::wide>(matrix, slice, kernel.x, sums);
        }
        for (int left = slice_lanes / 2; left >= slice_rows; left /= 2) {
            for (int lane = 0; lane < left; ++lane) {
                sums[lane] = sums[2 * lane] + sums[2 * lane + 1];
            }
        }
        const Index first_row = number * slice_rows;
        const Index count = kernels::smaller(slice_rows, matrix.rows - first_row);
        for (Index k = 0; k < count; ++k) {
            total += kernels::finish_row(kernel, first_row + k, sums[k]);
        }
    }
    return total;
}

}  // namespace wavelane::dpcpp::tuned
