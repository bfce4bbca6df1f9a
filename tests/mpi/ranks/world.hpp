#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "comm/communicator.hpp"
#include "device/registry.hpp"
#include "wavelane/device.hpp"
#include "wavelane/error.hpp"

namespace wavelane::test {

/// All the ranks that run these tests. Use EXPECT, not ASSERT: a rank that leaves a test early
/// leaves the others waiting.
inline Processes& world() {
    static Processes processes = Processes::launched();
    return processes;
}

inline const comm::Communicator& world_communicator() {
    return comm::communicator_of(world());
}

/// The devices to try: the CPU and a GPU if there is one and, on two ranks, the FPGA emulator.
inline std::vector<Device> open_on_every_rank() {
    std::vector<Device> devices;
    for (const auto& [id, plugin] :
         {std::pair{"cpu", ""}, {"cuda", "cuda"}, {"fpga-emu", "sycl"}}) {
        const bool emulator = id == std::string_view("fpga-emu");
        if (emulator &&
            (world().size() > 2 || !std::filesystem::exists(device::plugin_path(plugin)))) {
            continue;
        }
        try {
            devices.push_back(Device::open(id, {.processes = world()}));
        } catch (const DeviceError& error) {
            EXPECT_EQ(plugin, std::string_view("cuda")) << error.what();
        }
    }
    return devices;
}

inline std::vector<Device>& rank_devices() {
    static std::vector<Device> devices = open_on_every_rank();
    return devices;
}

}  // namespace wavelane::test
