#pragma once

#include "comm/ownership.hpp"
#include "kernels/heat/window.hpp"
#include "linalg/context.hpp"
#include "wavelane/heat.hpp"

namespace wavelane::heat {

inline HeatRows rows_of(Index side, int ranks, int rank) {
    const auto ownership = comm::Ownership::even(side, ranks);
    return {static_cast<Index>(ownership.first(rank)), static_cast<Index>(ownership.count(rank))};
}

/// A rank's rows of a grid, with a deep halo: `depth` ghost rows of each
/// neighbour. Steps take zero for what lies beyond, which spoils one more row each time, so the
/// rank's own rows are still right after `depth` of them.
struct Slab {
    Index side;
    Index first;
    Index rows;
    int depth;
    bool has_below;
    bool has_above;

    /// Every rank that has rows must have `depth` or more.
    Slab(const comm::Communicator& comm, Index grid_side, int halo_depth)
        : side(grid_side),
          first(rows_of(side, comm.size(), comm.rank()).first),
          rows(rows_of(side, comm.size(), comm.rank()).count),
          depth(halo_depth),
          has_below(rows > 0 && first > 0),
          has_above(first + rows < side) {}

    [[nodiscard]] int neighbours() const { return (has_below ? 1 : 0) + (has_above ? 1 : 0); }
    [[nodiscard]] Index ghosts_below() const { return has_below ? depth : 0; }
    [[nodiscard]] kernels::PaddedGrid own() const { return {side, rows}; }
    [[nodiscard]] kernels::PaddedGrid with_ghosts() const {
        return {side, rows + neighbours() * depth};
    }

    /// The slab with its middle cut out, so that `kept` rows are left beside each neighbour.
    [[nodiscard]] Slab edges(Index kept) const {
        Slab rest = *this;
        rest.rows = neighbours() * kept;
        return rest;
    }

    /// Fills the ghost rows of a field. An item is a row.
    [[nodiscard]] comm::Exchange exchange(const linalg::Context& context) const {
        const int rank = context.comm.rank();
        const Index end = ghosts_below() + rows;
        std::vector<comm::Run> sends;
        std::vector<comm::Run> receives;
        if (has_below) {
            sends.push_back({rank - 1, depth, depth});
            receives.push_back({rank - 1, 0, depth});
        }
        if (has_above) {
            sends.push_back({rank + 1, end - depth, depth});
            receives.push_back({rank + 1, end, depth});
        }
        return {context.device, context.comm, sends, receives};
    }
};

}  // namespace wavelane::heat
