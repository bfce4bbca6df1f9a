#pragma once

// A solve with KLU's factors (Davis and Palamadai Natarajan, 2010): the scaled and permuted matrix
// is LU + F, where L and U are block diagonal and F lies above the blocks.

#include "kernels/kernel.hpp"

namespace wavelane::kernels {

/// Compressed sparse columns, without the diagonal.
struct FactorColumns {
    const Offset* offsets;
    const Index* rows;
    const double* values;
};

struct LuGather {
    static constexpr const char* name = "lu-gather";
    static constexpr Shape shape = Shape::index;
    const Index* row_order;
    const double* row_scales;
    const double* b;
    double* work;

    HOST_DEVICE void operator()(Index i) const { work[i] = b[row_order[i]] / row_scales[i]; }
    static Cost cost(Index n) { return per_item(n, 28, 1); }
};

/// Substitutes column by column, the lanes sharing a column's entries. Launched for one group.
/// U's columns are divided by their pivots, so `work` ends as the solution times the pivots.
struct LuSubstitute {
    static constexpr const char* name = "lu-solve";
    static constexpr Shape shape = Shape::group;
    static constexpr int lanes = 128;
    FactorColumns lower;
    FactorColumns upper;
    FactorColumns between_blocks;
    const Index* block_starts;
    Index blocks;
    Offset nonzeros;
    double* work;
    bool transposed;  ///< F then lies below the blocks, and the first block comes first.

    template <class Group>
    HOST_DEVICE void operator()(const Group& group, Index /*i*/) const {
        for (Index turn = 0; turn < blocks; ++turn) {
            const Index block = transposed ? turn : blocks - 1 - turn;
            const Index first = load(group, block_starts + block);
            const Index end = load(group, block_starts + block + 1);
            for (Index column = first; column < end; ++column) {
                eliminate(group, lower, column);
            }
            for (Index column = end - 1; column >= first; --column) {
                eliminate(group, upper, column);
                eliminate(group, between_blocks, column);
            }
        }
    }
    template <class Group>
    HOST_DEVICE void eliminate(const Group& group, const FactorColumns& factor,
                               Index column) const {
        const Offset first = load(group, factor.offsets + column);
        const Offset end = load(group, factor.offsets + column + 1);
        if (first == end) {
            return;
        }
        const double known = load(group, work + column);
        for (Offset entry = first + group.lane(); entry < end; entry += group.size()) {
            double* unknown = work + load(group, factor.rows + entry);
            *unknown = load(group, unknown) - load(group, factor.values + entry) * known;
        }
        group.sync();
    }
    static std::size_t scratch_bytes() { return 0; }
    [[nodiscard]] Cost cost(Index /*n*/) const {
        return {12 * static_cast<double>(nonzeros), 2 * static_cast<double>(nonzeros)};
    }
};

struct LuScatter {
    static constexpr const char* name = "lu-scatter";
    static constexpr Shape shape = Shape::index;
    const Index* column_order;
    const double* pivots;
    const double* work;
    double* x;

    HOST_DEVICE void operator()(Index i) const { x[column_order[i]] = work[i] / pivots[i]; }
    static Cost cost(Index n) { return per_item(n, 28, 1); }
};

}  // namespace wavelane::kernels
