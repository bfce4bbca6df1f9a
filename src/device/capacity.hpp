#pragma once

#include <string_view>

#include "device/executor.hpp"

namespace wavelane::device {

/// What each of `sharers` processes may use of the host's memory, under its address-space limit.
double host_memory_bytes(int sharers);

/// What this process could still take of the host's memory now, within its control group's limit.
double free_host_memory_bytes();
/// What is left under its address-space limit. That counts memory which is only reserved.
double free_address_space_bytes();

/// Refuses `what` at once, with a DeviceError that ends in `remedy`, if it needs more than the
/// device has. The system would grant such a request, and end the process once it was used.
void require_memory(const Executor& device, double bytes, std::string_view what,
                    std::string_view remedy);

/// The same for the host's memory.
void require_host_memory(double bytes, std::string_view what, std::string_view remedy);

}  // namespace wavelane::device
