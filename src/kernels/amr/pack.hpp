#pragma once

// Kernels that gather what other ranks need. Each piece holds all variables, one after the other,
// so a run of pieces is one message.

#include "kernels/amr/block.hpp"

namespace wavelane::kernels::amr {

/// As many values as a quarter of a face has, taken from a block's outermost cells.
struct Quarter {
    Index block;
    Index start;  ///< As `Given::place` takes it.
    std::uint8_t face;
    std::uint8_t number;
    bool summed;  ///< For a coarser block: the whole face in sums of four, whatever the number.
};

/// A group takes one quarter of one variable.
struct PackFaces {
    static constexpr const char* name = "amr pack faces";
    static constexpr Shape shape = Shape::group;
    static constexpr int lanes = 32;

    BlockShape block;
    const Quarter* quarters;
    Index count;
    int variables;
    const double* from;
    Offset variable_stride;
    double* to;

    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, 16.0 * block.surface() / (4 * faces));
    }
    [[nodiscard]] static std::size_t scratch_bytes() { return 0; }

    template <class Group>
    HOST_DEVICE void operator()(const Group& group, Index item) const {
        fill(item, group.lane(), group.size());
    }

    /// The first cell of the face.
    [[nodiscard]] HOST_DEVICE const double* layer_of(const Quarter& quarter, int variable) const {
        return from + variable * variable_stride + Offset{quarter.block} * block.cells() +
               block.axis(quarter.face / 2).end(quarter.face % 2 != 0);
    }
    [[nodiscard]] HOST_DEVICE double* result_of(const Quarter& quarter, int variable) const {
        return to + Given{to, variables, variable}.place(quarter.start,
                                                         block.quarter_cells(quarter.face / 2));
    }

    /// The lanes stand in rows along v, which spares a lone one all divisions.
    HOST_DEVICE void fill(Index item, int lane, int lane_count) const {
        const int variable = item / count;
        const Quarter quarter = quarters[item % count];
        const int normal = quarter.face / 2;
        const Axis u = block.axis(u_axis(normal));
        const Axis v = block.axis(v_axis(normal));
        const double* layer = layer_of(quarter, variable);
        const double* corner = layer + quarter.number / 2 * u.bit + quarter.number % 2 * v.bit;
        double* result = result_of(quarter, variable);
        const int row = smaller(lane_count, 8);
        for (int a = lane / row; a < u.half; a += lane_count / row) {
            const double* low = layer + u.at(2 * a);
            const double* next = layer + u.at(2 * a + 1);
            for (int b = lane % row; b < v.half; b += row) {
                result[a * v.half + b] = quarter.summed
                                             ? low[v.at(2 * b)] + low[v.at(2 * b + 1)] +
                                                   next[v.at(2 * b)] + next[v.at(2 * b + 1)]
                                             : corner[a * u.stride + b * v.stride];
            }
        }
    }
};

/// A group takes one variable of one block.
struct PackBlocks {
    static constexpr const char* name = "amr pack blocks";
    static constexpr Shape shape = Shape::group;
    static constexpr int lanes = 128;

    int cells;
    const Index* blocks;
    int variables;
    const double* from;
    Offset variable_stride;
    double* to;

    [[nodiscard]] Cost cost(Index tiles) const { return per_item(tiles, 16.0 * cells); }
    [[nodiscard]] static std::size_t scratch_bytes() { return 0; }

    template <class Group>
    HOST_DEVICE void operator()(const Group& group, Index item) const {
        const double* tile =
            from + item % variables * variable_stride + Offset{blocks[item / variables]} * cells;
        double* result = to + Offset{item} * cells;
        for (int cell = group.lane(); cell < cells; cell += group.size()) {
            result[cell] = tile[cell];
        }
    }
};

}  // namespace wavelane::kernels::amr
