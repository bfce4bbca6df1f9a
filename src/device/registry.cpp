#include "device/registry.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "device/stopwatch.hpp"
#include "wavelane/error.hpp"

namespace wavelane::device {
namespace {

constexpr int max_threads = 1024;
constexpr std::array<std::string_view, 2> backend_names{"cpu", "cuda"};
/// Names that the command line reserves for backends that this version lacks.
constexpr std::array<std::string_view, 3> reserved_names{"sycl", "fpga", "fpga-emu"};

struct Found {
    const Plugin* plugin = nullptr;
    int devices = 0;
    std::string reason;
};

std::filesystem::path library_folder() {
    Dl_info library{};
    dladdr(&backend_names, &library);
    return std::filesystem::absolute(library.dli_fname).parent_path();
}

Found count_devices(const Plugin& plugin) {
    Text reason{};
    const int devices = plugin.count_devices(&reason);
    return {&plugin, devices, reason.data()};
}

/// A plugin is never unloaded: its runtime may own threads and exit handlers.
Found find_backend(std::string_view name) {
    if (name == "cpu") {
        return count_devices(cpu_plugin());
    }
    const auto path = library_folder() / fmt::format("libwavelane_{}.so", name);
    if (!std::filesystem::exists(path)) {
        return {.reason = fmt::format("its plugin was not built ({} is missing)", path.string())};
    }
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    const auto* plugin = static_cast<const Plugin*>(
        library != nullptr ? dlsym(library, "wavelane_plugin") : nullptr);
    if (plugin == nullptr) {
        return {.reason = dlerror()};
    }
    if (plugin->interface_version != plugin_interface_version ||
        plugin->kernel_signature != kernels::AllKernels::signature()) {
        return {.reason = fmt::format("{} is from another build; rebuild it", path.string())};
    }
    return count_devices(*plugin);
}

std::string device_id(std::string_view backend, int ordinal) {
    return backend == "cpu" ? "cpu" : fmt::format("{}:{}", backend, ordinal);
}

[[noreturn]] void refuse_id(const std::string& id) {
    throw InputError(fmt::format("'{}' names no device; use cpu, cuda or cuda:N", id));
}

int parse_ordinal(const std::string& id, std::size_t colon) {
    if (colon == std::string::npos) {
        return 0;
    }
    int ordinal = 0;
    const char* end = id.data() + id.size();
    const auto [rest, error] = std::from_chars(id.data() + colon + 1, end, ordinal);
    if (error != std::errc() || rest != end || ordinal < 0) {
        refuse_id(id);
    }
    return ordinal;
}

}  // namespace

DeviceList find_devices() {
    DeviceList list;
    for (const std::string_view backend : backend_names) {
        const Found found = find_backend(backend);
        if (found.devices == 0) {
            list.missing.push_back({std::string(backend), found.reason});
        }
        for (int ordinal = 0; ordinal < found.devices; ++ordinal) {
            Text name{};
            found.plugin->device_name(ordinal, &name);
            list.devices.push_back({device_id(backend, ordinal), name.data()});
        }
    }
    return list;
}

std::shared_ptr<Executor> start(const std::string& id, const DeviceOptions& options) {
    const Stopwatch watch;
    if (options.threads < 0 || options.threads > max_threads) {
        throw InputError(fmt::format("cannot run {} threads; ask for 1 to {}, or 0 for the default",
                                     options.threads, max_threads));
    }
    const std::size_t colon = id.find(':');
    const std::string backend = id.substr(0, colon);
    if (std::ranges::count(reserved_names, backend) > 0) {
        throw DeviceError(fmt::format("{} is not available: there is no such backend yet", id));
    }
    if (std::ranges::count(backend_names, backend) == 0) {
        refuse_id(id);
    }
    const int ordinal = parse_ordinal(id, colon);
    const Found found = find_backend(backend);
    if (ordinal >= found.devices) {
        throw DeviceError(fmt::format(
            "{} is not available: {}", id,
            found.devices == 0 ? found.reason
                               : "the last one is " + device_id(backend, found.devices - 1)));
    }
    const BackendOptions settings{options.threads, options.portable_kernels};
    Text reason{};
    std::unique_ptr<Backend> started(found.plugin->open(ordinal, &settings, &reason));
    if (!started) {
        throw DeviceError(fmt::format("{} could not be started: {}", id, reason.data()));
    }
    return std::make_shared<Executor>(std::move(started), device_id(backend, ordinal),
                                      options.profile, watch.seconds());
}

}  // namespace wavelane::device
