#pragma once

#include <span>

#include "estimate/model.hpp"
#include "results/results.hpp"
#include "support/json_output.hpp"

namespace wavelane::tools {

/// A job on a device of this machine, without its set-up, as the estimates are.
struct Measured {
    std::string device;
    std::string_view source;  ///< "measured", unless the device is a simulation or an emulator.
    std::string product;
    std::optional<double> seconds;
    std::optional<double> joules;
    std::optional<int> iterations;
    std::string remark;
};

std::vector<Measured> measured_in(const results::Run& run, const results::Result& label);

/// A table of what was measured and estimated. With `by_kernel`, each one's kernels follow it.
std::string estimate_text(const Workload& workload, const std::vector<Estimate>& estimates,
                          std::span<const Measured> measured, bool by_kernel);
/// What lines an estimate up with the same case of `bench`.
Json job_json(const results::Result& label);
Json estimate_json(const Workload& workload, const Estimate& estimate);

std::string boards_text(const std::vector<Board>& boards);

}  // namespace wavelane::tools
