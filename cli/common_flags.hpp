#pragma once

#include <optional>
#include <string>

#include "command.hpp"
#include "wavelane/device.hpp"

namespace wavelane::cli {

/// The flags that every command takes.
struct CommonFlags {
    std::string device = "auto";
    DeviceOptions device_options;
    bool json = false;
};

void add_common_flags(CLI::App& command, CommonFlags& flags);

/// Starts the device that --device names; nothing for "auto".
std::optional<Device> open_named_device(const CommonFlags& flags);

/// For a command that has no matrix to choose a device by.
Device open_named_device_or_cpu(const CommonFlags& flags);

}  // namespace wavelane::cli
