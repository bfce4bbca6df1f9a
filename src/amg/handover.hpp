#pragma once

#include <optional>

#include "linalg/distributed_csr.hpp"

namespace wavelane::amg {

/// Below so many rows for each rank, waiting for messages takes longer than the work that they
/// share, and aggregates that end at the ranks' borders coarsen badly.
inline constexpr GlobalIndex fewest_rows_for_a_rank = 1000;

/// The move of a coarse level onto fewer ranks: neighbours in the ranks' order give their rows to
/// the first of them.
struct Handover {
    comm::Communicator comm;
    comm::Ownership from;
    comm::Ownership to;

    /// Collective. Nothing if the level may stay where it is.
    static std::optional<Handover> if_needed(const linalg::IndexMap& map);

    /// Collective. Moves a level's matrix, whose nodes have `block` rows. A rank that is left
    /// without rows gets nothing.
    [[nodiscard]] std::optional<linalg::DistributedCsr> move(device::Executor& builder,
                                                             const linalg::DistributedRows& level,
                                                             int block) const;
    /// Collective. Moves `count` vectors that lie one after the other.
    void move(device::Executor& builder, device::Buffer<double>& vectors, int count) const;
};

}  // namespace wavelane::amg
