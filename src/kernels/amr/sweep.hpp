#pragma once

// The kernels of Shape::blocks. Their items are tiles: the blocks of one variable, and then those
// of the next.

#include "kernels/amr/block.hpp"

namespace wavelane::kernels::amr {

inline constexpr int all_axes = bit_of(0) | bit_of(1) | bit_of(2);

/// The terms are in miniAMR's order. The RTL engine's lane is generated from this.
template <class V>
HOST_DEVICE V scaled_sum(V scale, V x_low, V y_low, V z_low, V centre, V z_high, V y_high,
                         V x_high) {
    return scale * (x_low + y_low + z_low + centre + z_high + y_high + x_high);
}

/// Which neighbours a sweep adds to a cell, as a set of `bit_of(axis)`, and the factor on the sum.
struct Stencil {
    int axes;
    double scale;

    [[nodiscard]] HOST_DEVICE bool uses(int axis) const { return (axes & bit_of(axis)) != 0; }

    [[nodiscard]] HOST_DEVICE double apply(double x_low, double y_low, double z_low, double centre,
                                           double z_high, double y_high, double x_high) const {
        return scaled_sum(scale, uses(0) ? x_low : 0, uses(1) ? y_low : 0, uses(2) ? z_low : 0,
                          centre, uses(2) ? z_high : 0, uses(1) ? y_high : 0, uses(0) ? x_high : 0);
    }
};

/// Applies a stencil once, out of place.
///
/// The body takes a *column*: the cells of an octant that differ only in x. A launcher that is
/// given `sums` adds up the new values of each *piece* of columns.
struct Sweep {
    static constexpr const char* name = "amr sweep";
    static constexpr Shape shape = Shape::blocks;
    static constexpr int piece_columns = 256;

    BlockShape block;
    const Link* links;
    Index first_block;
    Index blocks;
    const double* from;
    double* to;
    Offset variable_stride;
    Stencil stencil;
    double* sums;
    Offset sums_stride;  ///< Between variables.
    Given given{};       ///< For the first variable.
    int unroll = 0;  ///< Variables that a single task updates side by side; 0 is its own choice.

    [[nodiscard]] Cost cost(Index tiles) const {
        const int additions = 2 * (stencil.uses(0) + stencil.uses(1) + stencil.uses(2));
        return per_item(tiles, 16.0 * block.cells(), (additions + 1.0) * block.cells());
    }

    [[nodiscard]] HOST_DEVICE int columns() const { return block.axis(0).stride; }
    [[nodiscard]] HOST_DEVICE int pieces() const { return (columns() - 1) / piece_columns + 1; }

    [[nodiscard]] HOST_DEVICE Tile tile(Index item) const {
        const Offset number = first_block + item % blocks;
        const double* variable = from + item / blocks * variable_stride;
        return {block,
                links + faces * number,
                variable,
                variable + number * block.cells(),
                {given.values, given.variables, given.variable + item / blocks}};
    }
    [[nodiscard]] HOST_DEVICE double* result_of(const Tile& source) const {
        return to + (source.cells - from);
    }
    [[nodiscard]] HOST_DEVICE double* sums_of(Index item) const {
        return sums + item / blocks * sums_stride + Offset{first_block + item % blocks} * pieces();
    }

    /// For a launcher that takes a tile whole.
    HOST_DEVICE void store_sum(Index item, double sum) const {
        if (sums != nullptr) {
            for (int piece = 0; piece < pieces(); ++piece) {
                sums_of(item)[piece] = piece == 0 ? sum : 0;
            }
        }
    }

    /// Updates the column that begins at cell `column`, and returns its new sum. A launcher that
    /// knows of no finer blocks across the faces of y and z, or of no given ghosts, may say so.
    template <bool MayBeFiner = true, bool MayBeGiven = true>
    HOST_DEVICE double update(const Tile& source, int column) const {
        const Axis along_x = block.axis(0);
        const int x_half = column % octants / bit_of(0);
        const int position = column / octants;
        const int y = position / block.half_z + ((column & bit_of(1)) != 0 ? block.half_y : 0);
        const int z = position % block.half_z + ((column & bit_of(2)) != 0 ? block.half_z : 0);
        const Line y_low = beside<MayBeGiven>(source, column, 2, y, z);
        const Line y_high = beside<MayBeGiven>(source, column, 3, y, z);
        const Line z_low = beside<MayBeGiven>(source, column, 4, z, y);
        const Line z_high = beside<MayBeGiven>(source, column, 5, z, y);

        const double* own = source.cells + column;
        const double outside = stencil.uses(0) ? source.ghost<MayBeGiven>(x_half, y, z) : 0;
        const double inside =
            x_half == 0 ? own[along_x.bit] : own[(along_x.half - 1) * along_x.stride - along_x.bit];
        const double beyond = x_half == 0 ? inside : outside;
        double behind = x_half == 0 ? outside : inside;
        double centre = own[0];
        double* result = result_of(source) + column;
        double sum = 0;
        for (int i = 0; i < along_x.half; ++i) {
            const double ahead = i + 1 < along_x.half ? own[(i + 1) * along_x.stride] : beyond;
            const double value = stencil.apply(
                behind, y_low.at<MayBeFiner>(along_x, i), z_low.at<MayBeFiner>(along_x, i), centre,
                z_high.at<MayBeFiner>(along_x, i), y_high.at<MayBeFiner>(along_x, i), ahead);
            result[i * along_x.stride] = value;
            sum += value;
            behind = centre;
            centre = ahead;
        }
        return sum;
    }

    /// The column next to one, towards a face of y or z. `cell` is its coordinate on that axis,
    /// and `v` on the other.
    template <bool MayBeGiven>
    [[nodiscard]] HOST_DEVICE Line beside(const Tile& source, int column, int face, int cell,
                                          int v) const {
        const Axis normal = block.axis(face / 2);
        const int next = stencil.uses(face / 2) ? cell + 2 * (face % 2) - 1 : cell;
        if (next < 0 || next == normal.cells()) {
            return source.ghosts<MayBeGiven>(face, column % octants / bit_of(0), v);
        }
        return {source.cells + column + normal.at(next) - normal.at(cell), columns()};
    }
};

/// Counts through the sweeps of a run, and knows which are checked. The 7-point stencil is one
/// sweep. The 27-point one is separable, so it is a sweep along each axis and needs only faces.
struct Cursor {
    int stages_per_step;
    int check_every;  ///< 0 for never.
    int sweeps_per_stage;
    int stage = 0;  ///< Within its step.
    int sweep = 0;  ///< Within its stage.

    [[nodiscard]] HOST_DEVICE bool ends_stage() const { return sweep + 1 == sweeps_per_stage; }
    [[nodiscard]] HOST_DEVICE bool is_checked() const {
        return ends_stage() && check_every > 0 && stage % check_every == 0;
    }
    [[nodiscard]] HOST_DEVICE Stencil stencil() const {
        if (sweeps_per_stage == 1) {
            return {all_axes, 1.0 / 7};
        }
        return {bit_of(sweep), ends_stage() ? 1.0 / 27 : 1.0};
    }
    HOST_DEVICE void advance() {
        if (++sweep == sweeps_per_stage) {
            sweep = 0;
            stage = stage + 1 == stages_per_step ? 0 : stage + 1;
        }
    }
};

/// Takes some variables through many sweeps, in place. Variables are independent, so a launcher
/// may finish one before it starts the next. No value is negative.
struct Stages {
    static constexpr const char* name = "amr stages";
    static constexpr Shape shape = Shape::blocks;

    BlockShape block;
    const Link* links;
    Index blocks;
    int variables;
    double* field;
    double* spare;
    Offset spare_size;  ///< At least the field's.
    Cursor start;
    int sweeps;
    double* sums;  ///< By check, variable, block and piece.
    int unroll = 0;

    [[nodiscard]] Cost cost(Index tiles) const {
        const double cells = static_cast<double>(block.cells()) * sweeps;
        return per_item(tiles, 16 * cells, (start.sweeps_per_stage == 1 ? 7 : 3) * cells);
    }

    /// The sweep that would copy the field to the spare array, and leave the first check's sums.
    [[nodiscard]] HOST_DEVICE Sweep copy() const {
        Sweep sweep{block,  links, 0, blocks, field, spare, Offset{blocks} * block.cells(),
                    {0, 1}, sums,  0};
        sweep.sums_stride = Offset{blocks} * sweep.pieces();
        sweep.unroll = unroll;
        return sweep;
    }

    /// Calls `run(sweep)` in order for the variables from `first` on, whose other copy begins at
    /// variable `room` of the spare array. An odd number of sweeps is followed by a copy.
    template <class Run>
    void for_each_sweep(int first, int room, const Run& run) const {
        Sweep sweep = copy();
        double* const sides[] = {field + first * sweep.variable_stride,
                                 spare + room * sweep.variable_stride};
        Offset checks = 0;
        Cursor cursor = start;
        for (int done = 0; done < sweeps + sweeps % 2; ++done, cursor.advance()) {
            sweep.from = sides[done % 2];
            sweep.to = sides[1 - done % 2];
            sweep.stencil = done < sweeps ? cursor.stencil() : copy().stencil;
            sweep.sums = done < sweeps && cursor.is_checked()
                             ? sums + (checks++ * variables + first) * sweep.sums_stride
                             : nullptr;
            run(sweep);
        }
    }
};

}  // namespace wavelane::kernels::amr
