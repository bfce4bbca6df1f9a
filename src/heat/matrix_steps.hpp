#pragma once

#include <vector>

#include "wavelane/heat.hpp"

namespace wavelane::heat {

/// M u' = −K u with a diagonal M. A node of zero mass keeps its value.
struct LumpedSystem {
    CsrMatrix stiffness;  ///< Every row has its diagonal entry.
    std::vector<double> mass;

    /// Forward Euler is stable up to this step, by Gershgorin's bound on M⁻¹K.
    [[nodiscard]] double longest_stable_step() const;
};

/// Advances `result.field` by `result.steps` of `result.step_length`, and adds to its times. After
/// a failure, `result.steps` are those that were done.
void run_matrix_steps(const Device& device, LumpedSystem system, const HeatOptions& options,
                      HeatResult& result);

}  // namespace wavelane::heat
