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
    /// If there are any, an origin is a place in this list of old blocks. Those from `old_blocks`
    /// on have come from other ranks, and lie in `arrived` by block and then by variable.
    const Index* sources = nullptr;
    const double* arrived = nullptr;
    int variables = 0;

    [[nodiscard]] Cost cost(Index tiles) const {
        const double read = static_cast<double>(old_blocks) / new_blocks;
        return per_item(tiles, 8 * (1 + read) * block.cells());
    }
    [[nodiscard]] static std::size_t scratch_bytes() { return 0; }

    template <class Group>
    HOST_DEVICE void operator()(const Group& group, Index item) const {
        const int cells = block.cells();
        const Origin origin = origins[item % new_blocks];
        const Offset variable = item / new_blocks;
        const double* old = source(origin.block, variable);
        double* result = to + Offset{item} * cells;
        if (origin.change == Change::kept) {
            for (int cell = group.lane(); cell < cells; cell += group.size()) {
                result[cell] = old[cell];
            }
            return;
        }
        const double* children[octants] = {};
        if (origin.change == Change::merged) {
            for (int child = 0; child < octants; ++child) {
                children[child] = source(origin.block + child, variable);
            }
        }
        for (int octet = group.lane(); octet < cells / octants; octet += group.size()) {
            const int k = octet % block.half_z;
            const int j = octet / block.half_z % block.half_y;
            const int i = octet / block.half_z / block.half_y;
            if (origin.change == Change::split) {
                share_out(old + origin.octant, i, j, k, result + octet * octants);
            } else {
                gather(children, i, j, k, result + octet * octants);
            }
        }
    }

    [[nodiscard]] HOST_DEVICE const double* source(Index place, Offset variable) const {
        const Offset old = sources != nullptr ? sources[place] : place;
        return old < old_blocks
                   ? from + (variable * old_blocks + old) * block.cells()
                   : arrived + ((old - old_blocks) * variables + variable) * block.cells();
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
    HOST_DEVICE void gather(const double* const (&children)[octants], int i, int j, int k,
                            double* octet) const {
        double sums[octants] = {};
        for (int corner = 0; corner < octants; ++corner) {
            const int fine =
                block.at(2 * i + corner / 4, 2 * j + corner / 2 % 2, 2 * k + corner % 2);
            for (int child = 0; child < octants; ++child) {
                sums[child] += children[child][fine];
            }
        }
        for (int child = 0; child < octants; ++child) {
            octet[child] = sums[child];
        }
    }
};

}  // namespace wavelane::kernels::amr
