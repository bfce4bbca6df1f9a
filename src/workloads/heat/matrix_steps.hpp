#pragma once

#include <vector>

#include "wavelane/heat.hpp"

namespace wavelane::heat {

/// M u' = −K u with a diagonal M. A node of zero mass keeps its value. A rank has rows
/// for its own nodes, and columns and masses for those and then for its ghosts.
struct LumpedSystem {
    CsrMatrix stiffness;  ///< Every row has its diagonal entry.
    std::vector<double> mass;
    /// Ascending numbers among the nodes of all ranks, which are counted rank after rank.
    std::vector<GlobalIndex> ghosts;

    /// Forward Euler is stable up to this step, by Gershgorin's bound on M⁻¹K.
    [[nodiscard]] double longest_stable_step() const;
};

/// Advances the rank's nodes in `result.field` by `result.steps` of `result.step_length`, and adds
/// to its times. After a failure, `result.steps` are those that were done.
void run_matrix_steps(const Device& device, LumpedSystem system, const HeatOptions& options,
                      HeatResult& result);

}  // namespace wavelane::heat
