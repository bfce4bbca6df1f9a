#pragma once

#include <span>

#include "comm/ownership.hpp"

namespace wavelane::io {

/// One rank's rows of a matrix that is to be written, and the sizes of all of it.
template <typename Column>
struct WrittenRows {
    /// Collective.
    template <typename Matrix>
    WrittenRows(const Matrix& matrix, GlobalIndex columns_in_all, const comm::Communicator& comm)
        : rows(matrix.rows()),
          row_offsets(matrix.row_offsets),
          columns(matrix.columns),
          values(matrix.values),
          owners(comm::Ownership::gathered(comm, rows)),
          column_count(columns_in_all),
          nonzeros(comm.sum(matrix.nonzeros())) {}

    Index rows;
    std::span<const Offset> row_offsets;
    std::span<const Column> columns;
    std::span<const double> values;
    comm::Ownership owners;
    GlobalIndex column_count;
    Offset nonzeros;
};

}  // namespace wavelane::io
