#pragma once

#include "common_flags.hpp"
#include "support/energy_span.hpp"
#include "support/json_output.hpp"

namespace wavelane::cli {

/// The span of a workload's energy, as its flags ask for it. Without them it reads nothing.
class EnergySpan : private MeteredSpan<EnergyMeter> {
public:
    EnergySpan(const CommonFlags& flags, const Device& device);

    using MeteredSpan::restart;
    using MeteredSpan::shortest_seconds;
    /// `run` says in words what a run is.
    EnergyReport report(std::string run, std::int64_t runs,
                        const std::function<void()>& again = {});

private:
    const CommonFlags& flags_;
    bool emulated_;
};

/// Neither adds anything unless energy was asked for.
std::string energy_lines(const EnergyReport& energy);
void add_energy(Json& report, const EnergyReport& energy);

}  // namespace wavelane::cli
