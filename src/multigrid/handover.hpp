#pragma once

#include <optional>

#include "multigrid/border.hpp"

namespace wavelane::multigrid {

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
    static std::optional<Handover> if_needed(const sparse::Sharing& sharing);

    /// Collective. Moves a level's matrix, and its `count` modes if it has any. A rank that is left
    /// without rows gets nothing.
    [[nodiscard]] std::optional<SharedMatrix> move(device::Executor& builder,
                                                   const SharedMatrix& level,
                                                   device::Buffer<double>& modes, int count) const;
};

}  // namespace wavelane::multigrid
