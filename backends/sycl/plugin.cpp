// The four kinds of SYCL device. This library holds no kernels: those are in the images.

#include <vector>

#include "backend.hpp"
#include "fpga/platforms.hpp"
#include "runtime.hpp"

namespace wavelane::dpcpp {
namespace {

using device::Text;

constexpr const char* make_sycl = "run 'make sycl'";

struct Cpu {
    static constexpr const char* absence = "SYCL finds no OpenCL runtime for the CPU";
    static bool matches(const sycl::device& device) { return device.is_cpu(); }
    static ImageFamily images(const sycl::device& /*device*/) { return {"sycl", make_sycl}; }
};

struct Gpu : Cpu {
    static constexpr const char* absence = "SYCL finds no GPU that has double precision";
    static bool matches(const sycl::device& device) {
        return device.is_gpu() && device.has(sycl::aspect::fp64);
    }
};

struct Emulator {
    static constexpr const char* absence = "SYCL finds no FPGA emulator";
    static bool matches(const sycl::device& device) { return fpga::is_emulator(device); }
    static ImageFamily images(const sycl::device& /*device*/) { return {"fpga-emu", make_sycl}; }
};

struct Board {
    static constexpr const char* absence = "SYCL finds no FPGA board";
    static bool matches(const sycl::device& device) { return fpga::is_board(device); }
    static ImageFamily images(const sycl::device& device) {
        const std::string name = fpga::is_simulator(device) ? "fpga-simulator" : "fpga-board";
        return {name, "build the target " + name};
    }
};

/// From the first platform that has any, since a GPU is listed once for each of its drivers.
template <class Kind>
std::vector<sycl::device> find_devices() {
    use_installed_runtime();
    for (const sycl::platform& platform : sycl::platform::get_platforms()) {
        std::vector<sycl::device> devices = platform.get_devices();
        std::erase_if(devices, [](const sycl::device& device) { return !Kind::matches(device); });
        if (!devices.empty()) {
            return devices;
        }
    }
    return {};
}

template <class Kind>
int count_devices(Text* reason) noexcept {
    try {
        const std::vector<sycl::device> devices = find_devices<Kind>();
        if (devices.empty()) {
            const bool from_dpcpp = std::is_same_v<Kind, Cpu> || std::is_same_v<Kind, Emulator>;
            const std::string fault = from_dpcpp ? runtime_fault() : "";
            set_text(reason, fault.empty() ? Kind::absence : fault);
        }
        return static_cast<int>(devices.size());
    } catch (const std::exception& error) {
        set_text(reason, error.what());
        return 0;
    }
}

template <class Kind>
void device_name(int ordinal, Text* name) noexcept {
    try {
        const sycl::device device = find_devices<Kind>().at(ordinal);
        set_text(name, device.get_info<sycl::info::device::name>());
    } catch (const std::exception& error) {
        set_text(name, error.what());
    }
}

template <class Kind>
device::Backend* open(int ordinal, const device::BackendOptions* options, Text* reason) noexcept {
    try {
        const sycl::device device = find_devices<Kind>().at(ordinal);
        return new SyclBackend(device, Kind::images(device), *options);
    } catch (const std::exception& error) {
        set_text(reason, error.what());
        return nullptr;
    }
}

template <class Kind>
constexpr device::Plugin plugin{device::build_fingerprint(), count_devices<Kind>, device_name<Kind>,
                                open<Kind>};

}  // namespace

#pragma GCC visibility push(default)
extern "C" const device::Plugin wavelane_sycl_cpu = plugin<Cpu>;
extern "C" const device::Plugin wavelane_sycl_gpu = plugin<Gpu>;
extern "C" const device::Plugin wavelane_fpga = plugin<Board>;
extern "C" const device::Plugin wavelane_fpga_emu = plugin<Emulator>;
#pragma GCC visibility pop

}  // namespace wavelane::dpcpp
