#pragma once

#include "comm/migration.hpp"

namespace wavelane::linalg {

/// What lies in other ranks' columns.
struct Cut {
    double entries = 0;   ///< The share of all entries.
    double strength = 0;  ///< The mean share of a row's couplings, by magnitude.
};

/// Collective. From a sample of the rows.
Cut measure_cut(const comm::Communicator& comm, const LocalRowsView& rows);

struct Repartition {
    comm::Migration migration;
    LocalRows rows;  ///< In the numbering that the migration gives them.
};

/// Collective. Moves rows, in whole nodes of `block`, to the first `ranks`, so that few
/// entries reach across those. Their columns must be in range.
Repartition repartition(const comm::Communicator& comm, const LocalRowsView& rows, int block,
                        int ranks);

}  // namespace wavelane::linalg
