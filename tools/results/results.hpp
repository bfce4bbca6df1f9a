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

namespace wavelane::results {

inline constexpr std::string_view format_name = "wavelane-results";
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
    bool joules_estimated = false;  ///< From a wattage that the user gave.
    /// Of one run, such as "bytes", "flops" or "iterations".
    std::map<std::string, double> figures;
    std::string chosen;  ///< The method that `auto` took, such as "cg+amg".
};

/// The file's `case`, such as "smoother: brick3d:40, launch=single-task". It leaves out a workload
/// that has the study's name.
std::string case_name(const Result& result);

/// Whether times on this device say nothing about hardware.
bool is_emulator(const std::string& device);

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

}  // namespace wavelane::results
