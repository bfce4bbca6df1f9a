#pragma once

// Set-up work on matrices that ranks share by rows, rectangular ones too. All of it is collective,
// and runs on a device that has the set-up kernels. A rank's columns are numbered by an IndexMap.

#include "linalg/index_map.hpp"

namespace wavelane::linalg {

/// A rank's rows, and how the ranks share the columns.
struct DistributedRows {
    kernels::Csr matrix;
    const IndexMap& map;
};

/// The same, owning both.
struct DistributedCsr {
    DeviceCsr matrix;
    IndexMap map;
    double scale = 1;  ///< Entries read as scale × stored.

    [[nodiscard]] DistributedRows view() const { return {matrix.view(scale), map}; }
};

/// The sum of a rank's own columns and of further entries, whose columns are global. The ghosts
/// come in whole nodes of `block` columns. The result has `rows`, of which `own` may have fewer.
DistributedCsr assemble(const Context& context, const kernels::Csr& own, Index rows,
                        std::vector<Entry> entries, const comm::Ownership& columns, int block = 1);

/// The ranks share its rows as they do the matrix's columns. Stored zeros are left out.
DistributedCsr transpose(device::Executor& device, const DistributedRows& matrix);

/// left × right. The ranks share the rows of `right` as they do the columns of `left`.
DistributedCsr multiply(device::Executor& device, const DistributedRows& left,
                        const DistributedRows& right);

/// The transpose of one rank's block, from any source of rows. This alone is not collective.
template <class Rows>
DeviceCsr transpose_block(device::Executor& device, const Rows& source, Index rows, Index columns) {
    auto counts = Buffer<Offset>::zeros(device, Offset{columns} + 1);
    if (rows == 0 || columns == 0) {
        return {std::move(counts)};
    }
    device.launch(rows, kernels::TransposeRows<Rows>{source, counts.data()});
    DeviceCsr result = DeviceCsr::from_counts(device, std::move(counts));
    const Buffer<Offset> cursors(device, columns);
    device.copy(cursors.data(), result.offsets.data(), columns);
    device.launch(rows, kernels::TransposeRows<Rows>{source, cursors.data(), result.columns.data(),
                                                     result.values.data()});
    device.launch(columns, kernels::SortRows{result.offsets.data(), result.nonzeros,
                                             result.columns.data(), result.values.data()});
    return result;
}

}  // namespace wavelane::linalg
