#pragma once

#include "kernels/amr/block.hpp"

namespace wavelane::kernels::amr {

enum class Change : std::uint8_t { kept, split, merged };

/// Where a block's values were before a pass of a regrid.
struct Origin {
    Index block;  ///< For a merge, the first of eight.
    Change change;
    std::uint8_t octant;  ///< Of the block that was split.
};

/// Carries variables to the next mesh, a tile for each group, and conserves their sums.
struct Transfer {
    static constexpr const char* name = "amr transfer";
    static constexpr Shape shape = Shape::group;
    static constexpr int lanes = 128;

    BlockShape block;
    const Origin* origins;
    Index old_blocks;
    Index new_blocks;
    const double* from;
    double* to;

    [[nodiscard]] Cost cost(Index tiles) const {
        const double read = static_cast<double>(old_blocks) / new_blocks;
        return per_item(tiles, 8 * (1 + read) * block.cells());
    }
    [[nodiscard]] static std::size_t scratch_bytes() { return 0; }

    template <class Group>
    HOST_DEVICE void operator()(const Group& group, Index item) const {
        const int cells = block.cells();
        const Origin origin = origins[item % new_blocks];
        const double* old = from + (Offset{item / new_blocks} * old_blocks + origin.block) * cells;
        double* result = to + Offset{item} * cells;
        if (origin.change == Change::kept) {
            for (int cell = group.lane(); cell < cells; cell += group.size()) {
                result[cell] = old[cell];
            }
            return;
        }
        for (int octet = group.lane(); octet < cells / octants; octet += group.size()) {
            const int k = octet % block.half_z;
            const int j = octet / block.half_z % block.half_y;
            const int i = octet / block.half_z / block.half_y;
            if (origin.change == Change::split) {
                share_out(old + origin.octant, i, j, k, result + octet * octants);
            } else {
                gather(old, i, j, k, result + octet * octants);
            }
        }
    }

    /// Each cell gets an eighth of the coarse one that held it.
    HOST_DEVICE void share_out(const double* coarse, int i, int j, int k, double* octet) const {
        const auto place = [this](int axis, int position, int octant) {
            const Axis along = block.axis(axis);
            return ((position + ((octant & along.bit) != 0 ? along.half : 0)) >> 1) * along.stride;
        };
        for (int octant = 0; octant < octants; ++octant) {
            octet[octant] =
                0.125 * coarse[place(0, i, octant) + place(1, j, octant) + place(2, k, octant)];
        }
    }

    /// Each cell gets the sum of the eight that it replaces.
    HOST_DEVICE void gather(const double* children, int i, int j, int k, double* octet) const {
        double sums[octants] = {};
        for (int corner = 0; corner < octants; ++corner) {
            const int fine =
                block.at(2 * i + corner / 4, 2 * j + corner / 2 % 2, 2 * k + corner % 2);
            for (int child = 0; child < octants; ++child) {
                sums[child] += children[Offset{child} * block.cells() + fine];
            }
        }
        for (int child = 0; child < octants; ++child) {
            octet[child] = sums[child];
        }
    }
};

}  // namespace wavelane::kernels::amr
