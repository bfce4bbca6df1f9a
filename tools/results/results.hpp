#pragma once

// What `wavelane bench` and the comparisons in bench/ record, and `wavelane report` draws.

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wavelane/device.hpp"

namespace wavelane::results {

inline constexpr std::string_view format_name = "wavelane-results";
/// Of what `wavelane estimate` writes.
inline constexpr std::string_view estimate_format_name = "wavelane-estimate";
inline constexpr int format_version = 1;

/// The seconds of one run, over its repeats.
struct Timing {
    double median = 0;
    double mean = 0;
    double deviation = 0;
    double least = 0;
    double most = 0;
    int repeats = 0;  ///< 0 if a file gives the median alone.
};

/// `seconds` must not be empty.
Timing summarise(std::span<const double> seconds);

enum class Outcome : std::uint8_t { checked, unchecked, wrong, failed };

/// The word that the file uses.
std::string_view to_string(Outcome outcome);

/// One piece of work on one device. Results of one workload and problem did the same job, so their
/// times compare.
struct Result {
    std::string study;
    std::string workload;
    std::string problem;
    /// How the job was done, such as {"launch", "single-task"} or {"program", "hypre"}.
    std::map<std::string, std::string> settings;
    std::string device;  ///< Its id.
    Outcome outcome = Outcome::unchecked;
    std::string message;  ///< Why it is wrong, or failed.
    std::optional<Timing> timing;
    std::optional<double> joules;   ///< Of one run.
    bool joules_estimated = false;  ///< From a wattage, and no sensor.
    /// Of one run, such as "bytes", "flops" or "iterations".
    std::map<std::string, double> figures;
    std::string chosen;  ///< The method that `auto` took, such as "cg+amg".
    std::string busy;    ///< What else held the machine while this was timed; empty if nothing.
    /// If set, the time is that of these cycles at an assumed clock.
    std::optional<Simulation> simulation;
    bool estimated = false;  ///< The time comes from `wavelane estimate`.

    /// Whether its time is that of a board on paper: simulated or estimated.
    [[nodiscard]] bool is_projected() const { return estimated || simulation; }
    /// Whether kernels ran on the host, so that the simulated time lacks theirs.
    [[nodiscard]] bool is_partial() const {
        return simulation && !simulation->host_kernels.empty();
    }
};

/// The file's `case`, such as "smoother: brick3d:40, launch=single-task". It leaves out a workload
/// that has the study's name.
std::string case_name(const Result& result);

/// Whether the wall time of this device says nothing about hardware.
bool is_emulator(const std::string& device);

/// Whether its time is an emulator's wall time.
bool is_emulated(const Result& result);

/// "measured", "simulated", "estimated" or "emulated"
std::string_view source_of(const Result& result);

/// Whether it is a GPU or an FPGA board, whose sensor misses the host.
bool is_card(const std::string& device);

/// Whether the measured joules over the time come to at most a tenth more than the idle power.
bool is_near_idle(const Result& result, std::optional<double> idle_watts);

struct DeviceRecord {
    std::string id;
    std::string name;
    std::string energy_sensor;  ///< Which is read, or why none is.
    std::optional<double> idle_watts;
};

struct Machine {
    std::string name;  ///< What a report calls it; the processor's name unless the user gives one.
    std::string processor;
    int cores = 0;
    double memory_bytes = 0;
    std::string system;
    std::string compiler;
    std::vector<DeviceRecord> devices;
};

/// What a buyer calls a device, such as "Intel Xeon Gold 6234"; its id if nothing else is known.
std::string product_name(const Machine& machine, const DeviceRecord& device);

/// The content of one results file.
struct Run {
    std::string version;  ///< Of wavelane.
    std::string date;
    Machine machine;
    bool complete = false;  ///< False while it runs, and if it was interrupted.
    std::vector<Result> results;
    std::string device = "all";  ///< The one that the run was limited to, if any.
    double startup_seconds = 0;  ///< Of starting the devices.
    bool quick = false;          ///< Its studies took small problems.
    /// Why devices that may be there were not measured, a sentence each.
    std::vector<std::string> device_faults;
    std::vector<std::string> left_out;  ///< Cases that did not apply, and why.
};

/// This program on this machine, now, with no devices or results yet.
Run start_run();

/// The results file: one JSON object.
std::string to_text(const Run& run);

/// Writes the file whole or not at all. Throws OutputError.
void write_run(const std::filesystem::path& path, const Run& run);

/// Throws InputError, naming the file, if it is damaged or of a newer format.
Run read_run(const std::filesystem::path& path);

/// The run of a results file; or the estimates of `wavelane estimate`, and then what it measured
/// beside them. Throws InputError.
std::vector<Run> parse_runs(const std::string& text, const std::string& file_name);

/// Files of either kind. What was measured beside an estimate yields to a results file that has the
/// same problem.
std::vector<Run> read_runs(std::span<const std::string> paths);

}  // namespace wavelane::results
