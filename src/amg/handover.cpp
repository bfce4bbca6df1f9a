#include "amg/handover.hpp"

#include <algorithm>

#include "comm/migration.hpp"
#include "linalg/localized_rows.hpp"

namespace wavelane::amg {

std::optional<Handover> Handover::if_needed(const linalg::IndexMap& map) {
    const comm::Ownership& from = map.ownership;
    const int ranks = map.comm.size();
    if (ranks == 1) {
        return std::nullopt;
    }
    const GlobalIndex rows = from.total();
    // A rank with as many ghosts as rows has hardly any interior left.
    const double thinness = map.comm.sum(map.pattern.ghosts + 0.0) / static_cast<double>(rows);
    bool some_are_empty = false;
    for (int rank = 0; rank < ranks; ++rank) {
        some_are_empty |= from.count(rank) == 0;
    }
    GlobalIndex groups = ranks;
    if (rows < fewest_rows_for_a_rank * ranks) {
        groups = rows / (4 * fewest_rows_for_a_rank);
    } else if (thinness > 1) {
        groups = static_cast<GlobalIndex>(ranks / (2 * thinness));
    } else if (!some_are_empty) {
        return std::nullopt;
    }
    const GlobalIndex share = (rows - 1) / std::max<GlobalIndex>(groups, 1) + 1;
    std::vector<GlobalIndex> counts(ranks);
    for (int rank = 0, leader = 0; rank < ranks; ++rank) {
        const GlobalIndex middle = from.first(rank) + from.count(rank) / 2;
        const GlobalIndex leaders_middle = from.first(leader) + from.count(leader) / 2;
        if (counts[leader] > 0 && from.count(rank) > 0 && middle / share > leaders_middle / share) {
            leader = rank;
        }
        counts[leader] += from.count(rank);
    }
    return Handover{map.comm, from, comm::Ownership(counts)};
}

std::optional<linalg::DistributedCsr> Handover::move(device::Executor& builder,
                                                     const linalg::DistributedRows& level,
                                                     int block) const {
    const LocalRows rows =
        comm::Migration::between(comm, from, to)
            .forward(linalg::download_rows(builder, level.matrix, level.map).view());
    const comm::Communicator remaining = comm.split(rows.rows() > 0 ? 1 : 0);
    if (rows.rows() == 0) {
        return std::nullopt;
    }
    linalg::LocalizedRows localized({builder, remaining}, rows.view(), block);
    return linalg::DistributedCsr{localized.take_matrix(), localized.map()};
}

void Handover::move(device::Executor& builder, device::Buffer<double>& vectors, int count) const {
    const Vectors own{static_cast<Index>(from.count(comm.rank())), count,
                      device::to_host(builder, vectors.data(), vectors.size())};
    vectors = {builder, comm::Migration::between(comm, from, to).forward(own).values};
}

}  // namespace wavelane::amg
