#pragma once

#include <cstdint>
#include <string>

#include "wavelane/device.hpp"

namespace wavelane::tools {

/// The flags that every command takes.
struct CommonFlags {
    std::string device = "auto";
    DeviceOptions device_options;
    bool json = false;
    bool energy = false;
    double watts = 0;  ///< 0 if it is not given.
};

enum class ExitCode : std::uint8_t {
    success = 0,
    not_converged = 1,
    bad_input = 2,
    /// A device, memory or an output failed.
    resource_failure = 3,
};

}  // namespace wavelane::tools
