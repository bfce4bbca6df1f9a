#pragma once

#include <memory>
#include <string>

#include "device/executor.hpp"
#include "wavelane/device.hpp"

namespace wavelane::device {

/// The CPU backend, which is linked in.
const Plugin& cpu_plugin();

DeviceList find_devices();

/// Starts a device by its id. Throws as Device::open does.
std::shared_ptr<Executor> start(const std::string& id, const DeviceOptions& options);

}  // namespace wavelane::device
