#pragma once

#include <limits>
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

struct CountRange {
    int least = 1;
    int most = std::numeric_limits<int>::max();
};

/// A flag that takes a whole number.
void add_count(CLI::App& command, const std::string& flag, int& target, const std::string& help,
               CountRange range = {});

void add_common_flags(CLI::App& command, CommonFlags& flags);

/// Starts the device that --device names; nothing for "auto".
std::optional<Device> open_named_device(const CommonFlags& flags);

/// For a command that has no matrix to choose a device by.
Device open_named_device_or_cpu(const CommonFlags& flags);

}  // namespace wavelane::cli
