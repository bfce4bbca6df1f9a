#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "device/plugin.hpp"

namespace wavelane::device {

struct EnergySensor {
    /// What is read, or why nothing is.
    std::string description;
    /// The same for all devices of a machine that this sensor measures.
    std::string identity;
    /// How often its value changes.
    double tick_seconds = 0;
    /// Joules from any fixed start, or NaN if the reading failed. Empty without a sensor.
    std::function<double()> read;
};

/// A device's powercap or hwmon sensor. `root` is where sysfs is mounted.
EnergySensor find_sysfs_sensor(const Traits& traits, const std::filesystem::path& root = "/sys");

}  // namespace wavelane::device
