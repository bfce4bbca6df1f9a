#pragma once

// A lane's sum with several steps' loads in flight before the first is used. The matrix is read
// once, so it is streamed past the caches, which are left to the vector.

#include <type_traits>

#include "kernels/linalg/sliced.hpp"

namespace wavelane::cuda {

template <kernels::SliceForm Form, bool Tails, class Stored, class Real>
__device__ __forceinline__ Real batched_lane_sum(const kernels::Sliced<Stored>& matrix,
                                                 const kernels::Slice& slice, int lane,
                                                 const Real* x) {
    using kernels::slice_lanes;
    using kernels::SliceForm;
    constexpr int batch = Form == SliceForm::diagonal ? 8 : 4;
    const Offset first_slot = Offset{slice.first_step} * slice_lanes + lane;
    const Stored* values = matrix.values + first_slot;
    const std::int32_t* tails = matrix.tails + first_slot;
    const Index* bases = matrix.bases + slice.first_step;
    const std::int16_t* offsets = matrix.narrow_offsets(slice) + lane;
    const Index* columns = matrix.wide_columns(slice) + lane;
    Real sum = 0;
    for (Index left = slice.width; left > 0; left -= batch) {
        Stored heads[batch];
        std::int32_t ends[batch];
        Index places[batch];
#pragma unroll
        for (int k = 0; k < batch; ++k) {
            const bool live = k < left;
            heads[k] = live ? __ldcs(values + k * slice_lanes) : 0;
            if constexpr (Tails) {
                ends[k] = live ? __ldcs(tails + k * slice_lanes) : 0;
            }
            if constexpr (Form == SliceForm::diagonal) {
                places[k] = live ? __ldg(bases + k) + lane : 0;
            } else if constexpr (Form == SliceForm::narrow) {
                places[k] = live ? __ldg(bases + k) + __ldcs(offsets + k * slice_lanes) : 0;
            } else {
                places[k] = live ? __ldcs(columns + k * slice_lanes) : 0;
            }
        }
#pragma unroll
        for (int k = 0; k < batch; ++k) {
            const Real factor = k < left ? __ldg(x + places[k]) : 0;
            if constexpr (Tails) {
                sum += kernels::with_tail(heads[k], ends[k]) * factor;
            } else {
                sum += heads[k] * factor;
            }
        }
        values += batch * slice_lanes;
        tails += batch * slice_lanes;
        bases += batch;
        offsets += batch * slice_lanes;
        columns += batch * slice_lanes;
    }
    return sum;
}

template <bool Tails = false, class Stored, class Real>
__device__ __forceinline__ Real unrolled_lane_sum(const kernels::Sliced<Stored>& matrix,
                                                  const kernels::Slice& slice, int lane,
                                                  const Real* x) {
    using kernels::SliceForm;
    if constexpr (!Tails && !std::is_same_v<Stored, Real>) {
        if (matrix.tails != nullptr) {
            return unrolled_lane_sum<true>(matrix, slice, lane, x);
        }
    }
    if (slice.form == SliceForm::diagonal) {
        return batched_lane_sum<SliceForm::diagonal, Tails>(matrix, slice, lane, x);
    }
    if (slice.form == SliceForm::narrow) {
        return batched_lane_sum<SliceForm::narrow, Tails>(matrix, slice, lane, x);
    }
    return batched_lane_sum<SliceForm::wide, Tails>(matrix, slice, lane, x);
}

}  // namespace wavelane::cuda
