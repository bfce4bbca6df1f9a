#pragma once

// Each counts a workload's work once, and gives the rule that turns it into cycles and bytes.

#include <memory>

#include "estimate/model.hpp"
#include "support/linear_system.hpp"
#include "wavelane/amr.hpp"
#include "wavelane/electrode_files.hpp"
#include "wavelane/heat.hpp"

namespace wavelane::tools {

/// Solves the system on `counter`, which must profile its kernels.
Workload solve_workload(const std::shared_ptr<const System>& system, const std::string& name,
                        const Device& counter);

Workload heat_workload(const HeatGrid& grid, const HeatOptions& options);

/// Follows the mesh on `counter`, with one variable and no stages.
Workload amr_workload(const AmrOptions& options, const Device& counter);

/// A count of 0 was not given.
struct ElectrodeCase {
    /// The cell, if one was given, for the direct method.
    std::optional<ElectrodeInput> input;
    bool periodic_z = false;  ///< Without a cell.
    int atoms = 0;
    int modes = 0;
    int iterations = 0;
    int boards = 1;
    int luts = 0;
    int dsps = 0;
    int bits = 64;  ///< Of a lane's floats.
    /// A whole job: it is solved for its iterations, and the RTL lanes are those of the build.
    bool is_as_built = false;
    std::optional<ByKernel<int>> lanes;
};

Workload electrode_workload(const ElectrodeCase& electrodes, const Device& counter);

}  // namespace wavelane::tools
