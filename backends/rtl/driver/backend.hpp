#pragma once

#include <memory>

#include "device/plugin.hpp"
#include "rtl/driver/transport.hpp"

namespace wavelane::rtl {

/// The device behind a transport. Throws if the hardware does not suit this driver.
std::unique_ptr<device::Backend> make_backend(std::unique_ptr<Transport> transport);

}  // namespace wavelane::rtl
