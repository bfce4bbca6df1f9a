#pragma once

#include <algorithm>
#include <bit>

#include "wavelane/matrix.hpp"

namespace wavelane::direct {

/// How a front lies in memory, counted in lines of 64 bytes. A line holds `tile` rows of one
/// column, and those rows of all columns are a strip.
///
/// The panel has the columns of the pivots, strip after strip, each up to the end of its tile on
/// the diagonal. That is the form which a fast matrix product needs, so nothing is ever packed. The
/// border begins with a new strip. The update matrix has the border's lower triangle, column after
/// column, each from the top of its tile on the diagonal.
struct FrontShape {
    FrontShape(Index pivot_count, Index border_count, Index tile_size)
        : pivots(pivot_count),
          border(border_count),
          tile(tile_size),
          pivot_strips((pivots + tile - 1) >> std::countr_zero<unsigned>(tile)),
          border_strips((border + tile - 1) >> std::countr_zero<unsigned>(tile)) {}

    Index pivots;
    Index border;
    Index tile;  ///< The rows in a line, which are a power of two.
    Index pivot_strips;
    Index border_strips;

    [[nodiscard]] Index strips() const { return pivot_strips + border_strips; }

    [[nodiscard]] Offset strip_start(Index strip) const {
        const Offset short_ones = std::min(strip, pivot_strips - 1);
        return tile * (short_ones * (short_ones + 1) / 2) + (strip - short_ones) * pivots;
    }
    [[nodiscard]] Offset panel_lines() const { return strip_start(strips()); }

    /// Where the update matrix's column would begin if it had all strips of the border.
    [[nodiscard]] Offset column_start(Index strip, Index within) const {
        return lines_before(strip) + Offset{within} * (border_strips - strip) - strip;
    }
    [[nodiscard]] Offset update_lines() const { return lines_before(border_strips); }

private:
    [[nodiscard]] Offset lines_before(Offset strip) const {
        return tile * (strip * border_strips - strip * (strip - 1) / 2);
    }
};

constexpr int line_bytes = 64;

}  // namespace wavelane::direct
