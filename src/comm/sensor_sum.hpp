#pragma once

#include <optional>
#include <string>

#include "comm/communicator.hpp"
#include "device/energy.hpp"
#include "device/stopwatch.hpp"

namespace wavelane::comm {

/// The sum of the ranks' sensors. Its methods are those of EnergyMeter, and all are collective.
class SensorSum {
public:
    SensorSum(device::EnergySensor sensor, Communicator ranks);

    [[nodiscard]] bool measures() const { return shortest_run_seconds_ > 0; }
    [[nodiscard]] const std::string& description() const { return description_; }
    [[nodiscard]] double shortest_run_seconds() const { return shortest_run_seconds_; }
    std::optional<double> joules();
    std::optional<double> idle_watts();

private:
    [[nodiscard]] double read_after_tick() const;
    /// A sensor that failed or stood still gives nothing, and ends the measuring.
    std::optional<double> sum(double mine, bool must_have_moved);

    device::EnergySensor sensor_;  ///< Without `read` if an earlier rank reads the same one.
    Communicator ranks_;
    std::string description_;
    double shortest_run_seconds_ = 0;
    double first_joules_ = 0;
    device::Stopwatch age_;
};

}  // namespace wavelane::comm
