#pragma once

// ILU(0) (Meijerink and van der Vorst, 1977) in square blocks, which may be of one entry: A ≈ L D U
// on the pattern of A. The factors' rows are stored by place, and their entries in the order of
// elimination. L and U have unit diagonals, and D is stored as its inverse.

#include <array>

#include "kernels/linalg/block_size.hpp"
#include "kernels/precond/colouring.hpp"

namespace wavelane::kernels {

template <class T>
struct Triangle {
    Offset* offsets;
    Index* columns;  ///< Nodes; during the set-up, their places.
    T* values;       ///< Block after block, each row by row.
};

template <class T>
struct IluFactors {
    Triangle<T> lower;
    Triangle<T> upper;
    T* inverse_pivots;
    const Index* order;  ///< The node at each place. Null for the natural order.
    int block;
    float entries_per_row;  ///< Of one triangle.

    [[nodiscard]] HOST_DEVICE Index node_at(Index place) const {
        return order != nullptr ? order[place] : place;
    }
    [[nodiscard]] Cost pass(Index nodes, double times = 1) const {
        const double values = entries_per_row * block * block;
        return per_item(nodes, times * (4 * entries_per_row + (values + 3 * block) * sizeof(T) + 8),
                        times * 2 * values);
    }
};

/// The size of a block. The compiler knows a `Fixed` one, and unrolls its loops. 0 is for any size.
template <int Fixed>
struct BlockSize {
    template <class T>
    using Array = std::array<T, (Fixed > 0 ? Fixed : max_block_size)>;
    int given;

    [[nodiscard]] HOST_DEVICE int rows() const { return Fixed > 0 ? Fixed : given; }
    [[nodiscard]] HOST_DEVICE int area() const { return rows() * rows(); }
};

/// Work on the places of one colour. `Blocks` is false where the block has one entry.
template <class T, bool Blocks>
struct IluStep {
    static constexpr Shape shape = Shape::index;
    IluFactors<T> factors;
    Runs runs;

    /// Calls `kernel.run(size, begin, end)` for an item's places.
    template <class Kernel>
    HOST_DEVICE void dispatch(const Kernel& kernel, Index item) const {
        const Index begin = runs.begin(item);
        const Index end = runs.begin(item + 1);
        if constexpr (!Blocks) {
            kernel.run(BlockSize<1>{}, begin, end);
        } else if (factors.block == 2) {
            kernel.run(BlockSize<2>{}, begin, end);
        } else if (factors.block == 3) {
            kernel.run(BlockSize<3>{}, begin, end);
        } else {
            kernel.run(BlockSize<0>{factors.block}, begin, end);
        }
    }
};

}  // namespace wavelane::kernels
