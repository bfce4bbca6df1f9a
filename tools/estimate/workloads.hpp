#pragma once

// Each counts a workload's work once, and gives the rule that turns it into cycles and bytes.

#include "estimate/model.hpp"
#include "support/linear_system.hpp"
#include "wavelane/amr.hpp"
#include "wavelane/electrode_files.hpp"
#include "wavelane/heat.hpp"

namespace wavelane::tools {

/// Solves the system on `counter`, which must profile its kernels.
Workload solve_workload(const SystemSources& sources, const Device& counter);

Workload heat_workload(const HeatGrid& grid, const HeatOptions& options);

/// Follows the mesh on `counter`, with one variable and no stages.
Workload amr_workload(const AmrOptions& options, const Device& counter);

/// A count of 0 was not given.
struct ElectrodeCase {
    /// The cell, if one was given, for the direct method.
    std::optional<ElectrodeInput> input;
    std::array<int, 2> tiles{1, 1};
    bool periodic_z = false;  ///< Without a cell.
    int atoms = 0;
    int modes = 0;
    int iterations = 1;
    int boards = 1;
    int luts = 0;
    int dsps = 0;
    bool narrow = false;
    bool own_kernels = false;  ///< wavelane's, not those of the slides.
    std::optional<ByKernel<int>> lanes;
};

Workload electrode_workload(const ElectrodeCase& electrodes, const Device& counter);

}  // namespace wavelane::tools
