#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "device/executor.hpp"
#include "wavelane/device.hpp"

namespace wavelane::device {

/// The CPU backend, which is linked in.
const Plugin& cpu_plugin();

DeviceList find_devices();

/// Where the plugin of a backend is looked for: beside the library.
std::filesystem::path plugin_path(std::string_view backend);

/// Starts a device by its id. Without an ordinal there, it takes the one whose `turn` it is among
/// the `ranks` of a node. Throws as Device::open does.
std::shared_ptr<Executor> start(const std::string& id, const DeviceOptions& options, int turn = 0,
                                int ranks = 1);

}  // namespace wavelane::device
