#pragma once

#include <optional>

#include "amg/handover.hpp"
#include "amg/transfer.hpp"

namespace wavelane::amg {

/// The level that is to be coarsened.
struct FineLevel {
    linalg::Context context;       ///< Of the ranks that have it.
    linalg::DistributedRows rows;  ///< On the builder.
    int depth = 0;                 ///< 0 on the finest level.
    double eigenvalue_bound = 0;   ///< Of D⁻¹A.
    Restriction restriction = Restriction::stored;
};

struct Coarsened {
    Transfer transfer;
    /// The next level's matrix. There is none if the level does not coarsen.
    std::optional<linalg::DistributedCsr> matrix;
    /// In that case, whether its rows are so weakly coupled that a smoother alone solves it.
    bool smoothing_suffices = false;
};

/// Makes the levels of one hierarchy, finest first. All calls are collective.
class Coarsening {
public:
    virtual ~Coarsening() = default;

    /// How many levels it makes, the finest included. 0 goes on until the last level is small.
    [[nodiscard]] virtual int fixed_levels() const { return 0; }
    virtual Coarsened coarsen(const FineLevel& level) = 0;

    /// The rows to a node of the level that it made last.
    [[nodiscard]] virtual int block_size() const { return 1; }
    /// Moves what it keeps about that level along with its rows.
    virtual void follow(device::Executor& /*builder*/, const Handover& /*handover*/) {}
};

/// Completes a level from P and R as ordinary matrices on the builder. Without R it takes Pᵀ, and
/// without a coarse matrix R A P.
Coarsened from_transfers(const FineLevel& level, const linalg::DistributedCsr& prolongator,
                         std::optional<linalg::DistributedCsr> restriction = {},
                         std::optional<linalg::DistributedCsr> coarse = {});

}  // namespace wavelane::amg
