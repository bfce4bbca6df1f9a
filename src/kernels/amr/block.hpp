#pragma once

// How a block lies in memory, and what it sees across its faces.
//
// A block stores no ghosts. It is cut into its eight octants, and the cells that have the same
// position in each octant are stored together, as an *octet*. The neighbours of an octet's cells
// are then an octet too, so a CPU fills its vectors whatever the size of the block.

#include "kernels/kernel.hpp"

namespace wavelane::kernels::amr {

inline constexpr int octants = 8;
/// Face 2a is the low end of axis a, and 2a + 1 the high end.
inline constexpr int faces = 6;

/// The two axes that lie in a face.
constexpr int u_axis(int normal) {
    return normal == 0 ? 1 : 0;
}
constexpr int v_axis(int normal) {
    return normal == 2 ? 1 : 2;
}

/// The bit of an octant's number that tells in which half of an axis it is.
constexpr int bit_of(int axis) {
    return 4 >> axis;
}

struct Axis {
    int half;    ///< Cells in an octant.
    int stride;  ///< Between them.
    int bit;

    [[nodiscard]] HOST_DEVICE int cells() const { return 2 * half; }
    /// What a coordinate adds to the place of a cell.
    [[nodiscard]] HOST_DEVICE int at(int cell) const {
        return cell < half ? cell * stride : (cell - half) * stride + bit;
    }
    [[nodiscard]] HOST_DEVICE int end(bool high) const {
        return high ? (half - 1) * stride + bit : 0;
    }
};

struct BlockShape {
    int half_x;
    int half_y;
    int half_z;

    [[nodiscard]] HOST_DEVICE Axis axis(int a) const {
        if (a == 0) {
            return {half_x, octants * half_y * half_z, bit_of(0)};
        }
        return a == 1 ? Axis{half_y, octants * half_z, bit_of(1)}
                      : Axis{half_z, octants, bit_of(2)};
    }
    [[nodiscard]] HOST_DEVICE int at(int x, int y, int z) const {
        return axis(0).at(x) + axis(1).at(y) + axis(2).at(z);
    }
    [[nodiscard]] HOST_DEVICE int cells() const { return octants * half_x * half_y * half_z; }
    [[nodiscard]] HOST_DEVICE int face_cells(int normal) const {
        return axis(u_axis(normal)).cells() * axis(v_axis(normal)).cells();
    }
    [[nodiscard]] HOST_DEVICE int quarter_cells(int normal) const {
        return axis(u_axis(normal)).half * axis(v_axis(normal)).half;
    }
    /// Where a face begins if all six are stored in a row, each with v running fastest.
    [[nodiscard]] HOST_DEVICE int face_start(int face) const {
        return smaller(face, 2) * face_cells(0) + smaller(larger(face - 2, 0), 2) * face_cells(1) +
               larger(face - 4, 0) * face_cells(2);
    }
    [[nodiscard]] HOST_DEVICE int surface() const { return face_start(faces); }
};

enum class Across : std::uint8_t {
    boundary,
    equal,
    coarser,
    finer,
    /// The ghosts are ready. In place of a block, the link has the start of each quarter.
    given,
    /// The same for the one quarter that a coarser block shows to this one.
    given_coarser,
};

/// What lies across one face. A quarter of a face is numbered 2 * (u half) + (v half).
struct Link {
    Across across;
    std::uint8_t quarter;  ///< Of a coarser block's face, which this one covers.
    Index blocks[4];       ///< One block, or the finer one at each quarter.
};

/// Ghosts that are ready, by quarter of a face and then by variable. In each, v runs fastest.
struct Given {
    const double* values = nullptr;
    int variables = 0;
    int variable = 0;

    /// `start` counts the cells of one variable that come before the quarter.
    [[nodiscard]] HOST_DEVICE Offset place(Index start, int quarter_cells) const {
        return Offset{start} * variables + Offset{variable} * quarter_cells;
    }
    [[nodiscard]] HOST_DEVICE const double* quarter(Index start, int quarter_cells) const {
        return values + place(start, quarter_cells);
    }
};

/// Values are amounts, so a fine cell sees a quarter of a coarse one, and a coarse cell the sum of
/// four, in which v runs fastest.
inline constexpr double coarse_share = 0.25;
template <class V>
HOST_DEVICE V sum_of_finer(V first, V second, V third, V fourth) {
    return first + second + third + fourth;
}

/// Cells, or ghosts, along half of an axis.
struct Line {
    const double* first;
    int stride;
    Across across = Across::equal;
    /// Coarser: the coordinate of the first ghost. Finer: from a cell to the next along v.
    int extra = 0;

    template <bool MayBeFiner = true>
    [[nodiscard]] HOST_DEVICE double at(const Axis& along, int i) const {
        if (MayBeFiner && across == Across::finer) {
            const double* a = first + along.at(2 * i);
            const double* b = first + along.at(2 * i + 1);
            return sum_of_finer(a[0], a[extra], b[0], b[extra]);
        }
        const bool coarser = across == Across::coarser;
        return (coarser ? coarse_share : 1.0) * first[(coarser ? (extra + i) >> 1 : i) * stride];
    }
};

/// One variable of one block, and its surroundings.
struct Tile {
    BlockShape block;
    const Link* links;       ///< Its six.
    const double* variable;  ///< Where block 0 begins.
    const double* cells;
    Given given;

    [[nodiscard]] HOST_DEVICE const double* neighbour(Index number) const {
        return variable + Offset{number} * block.cells();
    }

    /// The ghosts of a face at `v`, along one half of u.
    template <bool MayBeGiven = true>
    [[nodiscard]] HOST_DEVICE Line ghosts(int face, int u_half, int v) const {
        const Link& link = links[face];
        const Axis along_u = block.axis(u_axis(face / 2));
        const Axis along_v = block.axis(v_axis(face / 2));
        const bool high = face % 2 != 0;
        const int depth = block.axis(face / 2).end(high == (link.across == Across::boundary));
        if (link.across == Across::coarser) {
            return {neighbour(link.blocks[0]) + depth + link.quarter / 2 * along_u.bit +
                        link.quarter % 2 * along_v.bit + v / 2 * along_v.stride,
                    along_u.stride, Across::coarser, u_half * along_u.half};
        }
        if (link.across == Across::finer) {
            const int v_half = v < along_v.half ? 0 : 1;
            const int fine = 2 * (v - v_half * along_v.half);
            return {neighbour(link.blocks[2 * u_half + v_half]) + depth + along_v.at(fine),
                    along_u.stride, Across::finer, along_v.at(fine + 1) - along_v.at(fine)};
        }
        if (MayBeGiven && link.across >= Across::given) {
            const bool coarser = link.across == Across::given_coarser;
            const int v_half = v < along_v.half ? 0 : 1;
            return {given.quarter(link.blocks[coarser ? 0 : 2 * u_half + v_half],
                                  along_u.half * along_v.half) +
                        (coarser ? v / 2 : v - v_half * along_v.half),
                    along_v.half, coarser ? Across::coarser : Across::equal, u_half * along_u.half};
        }
        return {neighbour(link.blocks[0]) + depth + u_half * along_u.bit + along_v.at(v),
                along_u.stride};
    }

    template <bool MayBeGiven = true>
    [[nodiscard]] HOST_DEVICE double ghost(int face, int u, int v) const {
        const Axis along_u = block.axis(u_axis(face / 2));
        const int u_half = u < along_u.half ? 0 : 1;
        return ghosts<MayBeGiven>(face, u_half, v).at(along_u, u - u_half * along_u.half);
    }
};

}  // namespace wavelane::kernels::amr
