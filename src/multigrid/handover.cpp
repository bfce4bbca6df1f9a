#include "multigrid/handover.hpp"

#include <algorithm>

#include "comm/migration.hpp"
#include "sparse/shared_rows.hpp"

namespace wavelane::multigrid {

std::optional<Handover> Handover::if_needed(const sparse::Sharing& sharing) {
    const comm::Ownership& from = sharing.ownership;
    const int ranks = sharing.comm.size();
    if (ranks == 1) {
        return std::nullopt;
    }
    const GlobalIndex rows = from.total();
    // A rank with as many ghosts as rows has hardly any interior left.
    const double thinness =
        sharing.comm.sum(sharing.pattern.ghosts + 0.0) / static_cast<double>(rows);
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
    return Handover{sharing.comm, from, comm::Ownership(counts)};
}

std::optional<SharedMatrix> Handover::move(device::Executor& builder, const SharedMatrix& level,
                                           device::Buffer<double>& modes, int count) const {
    const auto migration = comm::Migration::between(comm, from, to);
    const LocalRows rows = migration.forward(
        sparse::download_rows(builder, level.matrix.view(), level.sharing).view());
    if (modes.data() != nullptr) {
        const Vectors moved = migration.forward(Vectors{
            level.sharing.own(), count, device::to_host(builder, modes.data(), modes.size())});
        modes = {builder, moved.values};
    }
    const comm::Communicator remaining = comm.split(rows.rows() > 0 ? 1 : 0);
    if (rows.rows() == 0) {
        return std::nullopt;
    }
    sparse::SharedRows shared({builder, remaining}, rows.view(), count);
    return SharedMatrix{shared.take_matrix(), shared.sharing()};
}

}  // namespace wavelane::multigrid
