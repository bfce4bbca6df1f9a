#pragma once

#include <algorithm>
#include <numeric>

#include "comm/ownership.hpp"

namespace wavelane::io {

/// The items from `first` up to, but without, `end`.
struct Window {
    GlobalIndex first = 0;
    GlobalIndex end = 0;

    [[nodiscard]] GlobalIndex count() const { return end - first; }
    [[nodiscard]] bool contains(GlobalIndex item) const { return item >= first && item < end; }
    [[nodiscard]] Window times(GlobalIndex factor) const { return {first * factor, end * factor}; }
    [[nodiscard]] Window after(GlobalIndex items) const { return {first + items, end + items}; }
    /// With `margin` more on each side, as far as there are items among `total`.
    [[nodiscard]] Window widened(GlobalIndex margin, GlobalIndex total) const {
        return {std::max<GlobalIndex>(first - margin, 0), std::min(end + margin, total)};
    }
};

/// The ranks that load a problem together. By default, one process takes all of it.
struct RowSplit {
    comm::Communicator comm;
    int multiple = 1;  ///< Each rank's rows start at a multiple of this.

    [[nodiscard]] GlobalIndex most_rows() const { return GlobalIndex{max_rows} * comm.size(); }

    [[nodiscard]] comm::Ownership row_owners(GlobalIndex rows, int block_size) const {
        const auto unit =
            std::min<GlobalIndex>(std::lcm<GlobalIndex>(multiple, block_size), max_rows);
        return comm::Ownership::even(rows, comm.size(), static_cast<int>(unit));
    }
    [[nodiscard]] Window mine(const comm::Ownership& owners) const {
        return {owners.first(comm.rank()), owners.end(comm.rank())};
    }
    /// This rank's even share of any list.
    [[nodiscard]] Window slice(GlobalIndex items) const {
        return mine(comm::Ownership::even(items, comm.size()));
    }
};

}  // namespace wavelane::io
