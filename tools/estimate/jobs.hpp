#pragma once

// What `estimate` is asked about: work to time on this machine, and to count for the boards.

#include <functional>
#include <optional>
#include <vector>

#include "estimate/workloads.hpp"
#include "studies/plan.hpp"

namespace wavelane::tools {

struct EstimateJob {
    /// Adds its one case to a device's plan. It is empty if there is nothing to run.
    std::function<void(studies::Plan&)> add_case;
    /// Takes the device that counts, and the iterations of a measured run if there was one.
    std::function<Workload(const Device&, std::optional<int>)> count;

    /// Under which `bench` and the report know the case.
    [[nodiscard]] std::optional<results::Result> label() const;
};

/// Reads the system at once. Throws InputError.
EstimateJob solve_job(const SystemSources& sources);
EstimateJob heat_job(const HeatGrid& grid, const HeatOptions& options);
EstimateJob amr_job(const AmrOptions& options);
EstimateJob electrode_job(const ElectrodeCase& electrodes);

/// Those that open the report, as far as a board can run them.
std::vector<EstimateJob> whole_jobs();

}  // namespace wavelane::tools
