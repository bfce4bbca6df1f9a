#pragma once

// Shape::pairs. For each row i, `term(row(i), j)` is added up over j from 0 to `columns()`, in an
// order that is fixed for a device, and the sums are given to `finish(i, sums)`. A kernel may have
// `reaches(row, j)`, which is false only where the term is zero.

#include "kernels/electrode/math.hpp"

namespace wavelane::kernels::electrode {

/// Whose neighbours read neighbouring memory, and so should share a vector or a warp.
enum class Contiguous : std::uint8_t { columns, rows };

template <int Count, Contiguous Along>
struct OverPairs {
    static constexpr Shape shape = Shape::pairs;
    static constexpr int sum_count = Count;
    static constexpr Contiguous contiguous = Along;
    using Value = std::array<double, Count>;

    HOST_DEVICE static Value join(Value a, const Value& b) {
        UNROLLED for (int k = 0; k < Count; ++k) {
            a[k] += b[k];
        }
        return a;
    }
};

template <class Kernel>
concept PairSum = Kernel::shape == Shape::pairs;

template <class Kernel, class Row>
HOST_DEVICE bool reaches(const Kernel& kernel, [[maybe_unused]] const Row& row,
                         [[maybe_unused]] Index j) {
    if constexpr (requires { kernel.reaches(row, j); }) {
        return kernel.reaches(row, j);
    } else {
        return true;
    }
}

/// The sums over every `step`th column from `first`.
template <class Kernel>
HOST_DEVICE typename Kernel::Value sum_columns(const Kernel& kernel, Index i, Index first,
                                               Index step) {
    const auto row = kernel.row(i);
    typename Kernel::Value sums{};
    for (Index j = first; j < kernel.columns(); j += step) {
        if (reaches(kernel, row, j)) {
            sums = Kernel::join(sums, kernel.term(row, j));
        }
    }
    return sums;
}

}  // namespace wavelane::kernels::electrode
