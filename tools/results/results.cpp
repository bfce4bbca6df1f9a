#include "results/results.hpp"

#include <sched.h>
#include <strings.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <fstream>
#include <numeric>

namespace wavelane::results {
namespace {

#ifdef __clang__
constexpr const char* compiler_name = "Clang " __clang_version__;
#else
constexpr const char* compiler_name = "GCC " __VERSION__;
#endif

std::string processor_name(const utsname& system) {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
        const std::size_t colon = line.find(": ");
        if (line.starts_with("model name") && colon != std::string::npos) {
            return line.substr(colon + 2);
        }
    }
    return system.machine;
}

std::string utc_now() {
    const std::time_t now = std::time(nullptr);
    std::tm parts{};
    std::array<char, 32> text{};
    std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts));
    return text.data();
}

/// As a person may type it: in any letter case, and after blanks.
bool id_starts_with(const std::string& device, std::string_view kind) {
    const std::size_t start = std::min(device.find_first_not_of(" \t"), device.size());
    return strncasecmp(device.c_str() + start, kind.data(), kind.size()) == 0;
}

}  // namespace

Timing summarise(std::span<const double> seconds) {
    std::vector<double> sorted(seconds.begin(), seconds.end());
    std::ranges::sort(sorted);
    const std::size_t count = sorted.size();
    const double mean = std::accumulate(sorted.begin(), sorted.end(), 0.0) / count;
    double squares = 0;
    for (const double sample : sorted) {
        squares += (sample - mean) * (sample - mean);
    }
    return {.median = std::midpoint(sorted.at((count - 1) / 2), sorted.at(count / 2)),
            .mean = mean,
            .deviation = count > 1 ? std::sqrt(squares / (count - 1)) : 0,
            .least = sorted.front(),
            .most = sorted.back(),
            .repeats = static_cast<int>(count)};
}

std::string_view to_string(Outcome outcome) {
    constexpr std::array words{"checked", "unchecked", "wrong", "failed"};
    return words.at(static_cast<std::size_t>(outcome));
}

std::string case_name(const Result& result) {
    std::string name = result.problem;
    for (const auto& [key, value] : result.settings) {
        name.append(name.empty() ? "" : ", ").append(key).append("=").append(value);
    }
    if (result.workload == result.study) {
        return name;
    }
    return name.empty() ? result.workload : result.workload + ": " + name;
}

bool is_emulator(const std::string& device) {
    return id_starts_with(device, "fpga-emu") || id_starts_with(device, "fpga-sim");
}

bool is_emulated(const Result& result) {
    return is_emulator(result.device) && !result.is_projected();
}

std::string_view source_of(const Result& result) {
    if (result.is_projected()) {
        return result.estimated ? "estimated" : "simulated";
    }
    return is_emulated(result) ? "emulated" : "measured";
}

std::string product_name(const Machine& machine, const DeviceRecord& device) {
    std::string name =
        device.id == "cpu" && !machine.processor.empty() ? machine.processor : device.name;
    name = name.substr(0, name.find(" @ "));
    for (const std::string_view filler : {"(R)", "(TM)", " Processor", " CPU"}) {
        for (std::size_t at = name.find(filler); at != std::string::npos;
             at = name.find(filler, at)) {
            name.erase(at, filler.size());
        }
    }
    return name.empty() ? device.id : name;
}

bool is_card(const std::string& device) {
    return id_starts_with(device, "cuda") || id_starts_with(device, "sycl:gpu") ||
           id_starts_with(device, "xrt") ||
           (id_starts_with(device, "fpga") && !is_emulator(device));
}

bool is_near_idle(const Result& result, std::optional<double> idle_watts) {
    return idle_watts && result.timing && result.joules && !result.joules_estimated &&
           *result.joules <= 1.1 * *idle_watts * result.timing->median;
}

Run start_run() {
    utsname system{};
    uname(&system);
    cpu_set_t allowed{};
    sched_getaffinity(0, sizeof allowed, &allowed);
    const std::string processor = processor_name(system);
    return {.version = WAVELANE_VERSION,
            .date = utc_now(),
            .machine = {.name = processor,
                        .processor = processor,
                        .cores = CPU_COUNT(&allowed),
                        .memory_bytes =
                            static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
                        .system = std::string(system.sysname) + " " + system.machine,
                        .compiler = compiler_name}};
}

}  // namespace wavelane::results
