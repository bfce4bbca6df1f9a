#pragma once

// How Intel's runtime names its FPGA devices.

#include <string>
#include <sycl/sycl.hpp>

namespace wavelane::dpcpp::fpga {

inline bool platform_is(const sycl::device& device, const char* name) {
    return device.get_platform().get_info<sycl::info::platform::name>() == name;
}

inline bool is_emulator(const sycl::device& device) {
    return platform_is(device, "Intel(R) FPGA Emulation Platform for OpenCL(TM)");
}

/// The simulator counts as a board.
inline bool is_board(const sycl::device& device) {
    return platform_is(device, "Intel(R) FPGA SDK for OpenCL(TM)");
}

inline bool is_simulator(const sycl::device& device) {
    return device.get_info<sycl::info::device::name>().find("SimulatorDevice") != std::string::npos;
}

}  // namespace wavelane::dpcpp::fpga
