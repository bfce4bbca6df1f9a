#pragma once

// One pass over a matrix for several interleaved vectors.

#include <array>

#include "kernels/linalg/batch.hpp"
#include "kernels/linalg/sliced.hpp"
#include "kernels/linalg/vector.hpp"

namespace wavelane::kernels {

/// A loop with no counter, so that arrays that it indexes can stay in registers.
template <int Count, class Body>
HOST_DEVICE void unrolled(const Body& body) {
    if constexpr (Count > 0) {
        unrolled<Count - 1>(body);
        body(Count - 1);
    }
}

/// Runs a kernel of Shape::rows on all its vectors. An index is a row or, if `split`, one part of a
/// row, so that neighbouring lanes read neighbouring memory.
template <class Kernel>
struct Wide : Summing {
    static constexpr const char* name = Kernel::name;
    static constexpr Shape shape = sums_rows<Kernel> ? Shape::reduction : Shape::index;
    using Real = typename Kernel::Real;
    using Vectors = typename Kernel::Vectors;
    static constexpr int parts = Vectors::parts;
    Kernel kernel;
    bool split;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        return split ? run<1>(i / parts, i % parts) : run<parts>(i, 0);
    }

    template <int Count>
    [[nodiscard]] HOST_DEVICE double run(Index row, int first_part) const {
        std::array<Piece<Real>, Count> sums{};
        for_each_entry(row, [&](Index column, Real value) {
            const Piece<Real>* factors = reinterpret_cast<const Piece<Real>*>(kernel.x) +
                                         Offset{column} * parts + first_part;
            unrolled<Count>([&](int k) { sums[k] = sums[k] + value * factors[k]; });
        });
        double total = 0;
        unrolled<Count>([&](int k) {
            if constexpr (sums_rows<Kernel>) {
                total += kernel.finish(row, sums[k], first_part + k);
            } else {
                kernel.finish(row, sums[k], first_part + k);
            }
        });
        return total;
    }

    template <class Visit>
    HOST_DEVICE void for_each_entry(Index i, Visit visit) const {
        const auto& matrix = kernel.matrix;
        if (matrix.slices == nullptr) {
            const Csr::Row row = matrix.in_place.row(i);
            for (Index k = 0; k < row.length; ++k) {
                visit(row.column(k), static_cast<Real>(row.value(k)));
            }
            return;
        }
        const Offset first_lane = Offset{i} << matrix.lane_shift;
        const Slice slice = matrix.slices[first_lane >> 5];
        const int first = static_cast<int>(first_lane & (slice_lanes - 1));
        const Index* bases = matrix.bases + slice.first_step;
        for (int lane = first; lane < first + (1 << matrix.lane_shift); ++lane) {
            const auto walk = [&](auto column) {
                for (Index step = 0; step < slice.width; ++step) {
                    visit(column(step), matrix.template value<Real>(slice, step, lane));
                }
            };
            if (slice.form == SliceForm::diagonal) {
                walk([&](Offset step) { return bases[step] + lane; });
            } else if (slice.form == SliceForm::narrow) {
                walk([&](Offset step) {
                    return bases[step] + matrix.narrow_offsets(slice)[step * slice_lanes + lane];
                });
            } else {
                walk([&](Offset step) {
                    return matrix.wide_columns(slice)[step * slice_lanes + lane];
                });
            }
        }
    }

    [[nodiscard]] Cost cost(Index n) const {
        const Cost one = kernel.cost(n);
        const auto shared = static_cast<double>(kernel.matrix.bytes);
        return {shared + Vectors::width * (one.bytes - shared), Vectors::width * one.flops};
    }
};

/// Moves `count` vectors that are stored one after the other into or out of the interleaved form,
/// scaling each. The places of any further vectors are zero.
struct Interleave {
    static constexpr const char* name = "interleave";
    static constexpr Shape shape = Shape::index;
    double* separate;
    double* interleaved;
    Offset rows;
    int count;
    int width;
    std::array<double, widest_batch> scales;
    bool back;

    HOST_DEVICE void operator()(Index i) const {
        for (int k = 0; k < widest_batch; ++k) {
            if (back && k < count) {
                separate[k * rows + i] = scales[k] * interleaved[i * width + k];
            } else if (!back && k < width) {
                interleaved[i * width + k] = k < count ? scales[k] * separate[k * rows + i] : 0;
            }
        }
    }
    [[nodiscard]] Cost cost(Index n) const { return per_item(n, 8.0 * (count + width), count); }
};

}  // namespace wavelane::kernels
