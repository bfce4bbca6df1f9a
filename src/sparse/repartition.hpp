#pragma once

#include "comm/migration.hpp"

namespace wavelane::sparse {

/// Collective. The share of all entries that lie in other ranks' columns, from a sample of rows.
double cut_share(const comm::Communicator& comm, const LocalRowsView& rows);

struct Repartition {
    comm::Migration migration;
    LocalRows rows;  ///< In the numbering that the migration gives them.
};

/// Collective. Moves rows, in whole nodes of `block`, to the first `ranks`, so that few
/// entries reach across those. Their columns must be in range.
Repartition repartition(const comm::Communicator& comm, const LocalRowsView& rows, int block,
                        int ranks);

}  // namespace wavelane::sparse
