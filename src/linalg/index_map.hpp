#pragma once

#include <vector>

#include "comm/halo.hpp"
#include "linalg/device_csr.hpp"

namespace wavelane::linalg {

using kernels::Entry;

/// How ranks share the columns of a matrix. A rank numbers its own from zero, and then its ghosts.
struct IndexMap {
    /// Of a lone process.
    explicit IndexMap(Index own_columns) : ownership({own_columns}) {}
    /// Collective. The items are entries or bare columns. The ghosts are the nodes, of `block`
    /// columns each, that they reach in other ranks. Their global columns are replaced by local
    /// ones.
    template <class Item>
    IndexMap(comm::Communicator ranks, comm::Ownership owners, std::span<Item> items,
             int block = 1);

    /// Collective. For a matrix that is in its local numbering already. The ghosts' owners ascend.
    IndexMap(comm::Communicator ranks, Index own_columns, std::vector<GlobalIndex> ghost_columns)
        : comm(std::move(ranks)),
          ownership(comm::Ownership::gathered(comm, own_columns)),
          ghosts(std::move(ghost_columns)),
          pattern(comm::HaloPattern::of(comm, ownership, ghosts)) {}

    [[nodiscard]] GlobalIndex first() const { return ownership.first(comm.rank()); }
    [[nodiscard]] Index own() const { return static_cast<Index>(ownership.count(comm.rank())); }
    [[nodiscard]] GlobalIndex global(GlobalIndex column) const {
        return column < own() ? first() + column : ghosts[column - own()];
    }
    /// Collective. Appends the ghosts' values to a value for each own column.
    template <class T>
    void extend(std::vector<T>& values) const {
        std::vector<T> packed;
        packed.reserve(pattern.sent.size());
        for (const Index item : pattern.sent) {
            packed.push_back(values[item]);
        }
        packed = pattern.trade(comm, packed);
        values.insert(values.end(), packed.begin(), packed.end());
    }
    /// The pattern for nodes of `block` columns each.
    [[nodiscard]] comm::HaloPattern pattern_of_nodes(int block) const;
    /// Collective. Follows a change of the ranks' own numberings; null for one that has not
    /// changed.
    void renumber(const Index* places);

    comm::Communicator comm;
    comm::Ownership ownership;
    std::vector<GlobalIndex> ghosts;
    comm::HaloPattern pattern;
};

/// The entries of some rows that lie outside a run of columns.
struct GhostEntries {
    template <class Rows>
    GhostEntries(device::Executor& device, Index rows, const kernels::GhostSearch<Rows>& search)
        : starts(device, Offset{rows} + 1) {
        device.launch(rows, kernels::CountGhostEntries<Rows>{search, starts.data()});
        const Buffer<Entry> found(device, device.scan(starts.data(), rows));
        device.launch(rows, kernels::ListGhostEntries<Rows>{search, starts.data(), found.data()});
        entries = device::to_host(device, found.data(), found.size());
    }

    Buffer<Offset> starts;  ///< Of each row's among the entries.
    std::vector<Entry> entries;
};

/// A matrix without its ghost entries, in the same arrays, and those entries on the host.
struct SplitRows {
    /// The first `own_columns` are the rank's own.
    SplitRows(device::Executor& device, const kernels::Csr& matrix, Index own_columns);

    kernels::Csr own;
    std::vector<Entry> ghost_entries;  ///< With the matrix's scale multiplied in.

private:
    Buffer<Offset> ends_;
};

/// Sorts entries by row and column, and adds up those that coincide.
void sort_entries(std::vector<Entry>& entries);

/// Collective. Sends entries with global rows, given by `row_of`, to those rows' owners.
std::vector<Entry> send_to_owners(const comm::Communicator& comm, const comm::Ownership& rows,
                                  const std::vector<Entry>& entries,
                                  const std::function<GlobalIndex(const Entry&)>& row_of,
                                  const std::function<GlobalIndex(const Entry&)>& column_of);

/// A rank's rows on the host, with ascending global columns and the scale multiplied in.
LocalRows download_rows(device::Executor& device, const kernels::Csr& matrix, const IndexMap& map);

}  // namespace wavelane::linalg
