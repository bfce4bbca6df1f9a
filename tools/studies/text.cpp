#include "studies/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "report/words.hpp"
#include "studies/plan.hpp"
#include "support/text_output.hpp"

namespace wavelane::tools::studies {
namespace {

using report::one_line;
using report::quantity;

std::string machine_lines(const results::Run& run) {
    const results::Machine& machine = run.machine;
    std::string text = labelled_line(
        "Machine", one_line(report::joined(
                       {machine.name == machine.processor ? "" : machine.name, machine.processor,
                        format_count(machine.cores, "core"), machine.system},
                       ", ")));
    text += labelled_line("Program", fmt::format("wavelane {}, {}", run.version, machine.compiler));
    for (const results::DeviceRecord& device : machine.devices) {
        text += labelled_line(device.id, one_line(device.name));
        const std::string idle =
            device.idle_watts ? quantity(*device.idle_watts, "W") + " idle" : "";
        text += labelled_line("", "energy: " + report::joined({device.energy_sensor, idle}, "; "));
    }
    return text;
}

/// The settings that are not the same throughout a job.
std::string distinctions(const Result& result, const std::vector<const Result*>& job) {
    std::vector<std::string> words;
    for (const auto& setting : result.settings) {
        const auto agrees = [&setting](const Result* other) {
            const auto found = other->settings.find(setting.first);
            return found != other->settings.end() && found->second == setting.second;
        };
        if (!std::ranges::all_of(job, agrees)) {
            words.push_back(setting.first + "=" + setting.second);
        }
    }
    return report::joined(words, " ");
}

std::string rate_of(const Result& result, const std::string& figure, std::string_view unit) {
    const auto found = result.figures.find(figure);
    return found == result.figures.end() || result.is_partial()
               ? ""
               : quantity(found->second / result.timing->median, unit);
}

constexpr std::string_view table_row = "  {:<9}{:>9}{:>9}{:>10}{:>11}{:>14}{:>12}  {}";

std::string result_line(const Result& result, const std::vector<const Result*>& job,
                        const results::Machine& machine) {
    std::string remarks = report::joined(
        {distinctions(result, job), result.chosen.empty() ? "" : "chose " + result.chosen}, ", ");
    if (!result.timing) {
        const char* verdict = result.outcome == results::Outcome::wrong ? "WRONG" : "FAILED";
        return fmt::format("  {:<9}{:>9}  {}", result.device, verdict,
                           report::joined({remarks, result.message}, ": "));
    }
    for (const auto& [figure, noun] : {std::pair{"iterations", "iteration"}, {"calls", "call"}}) {
        if (const auto count = result.figures.find(figure); count != result.figures.end()) {
            remarks = report::joined(
                {remarks, format_count(static_cast<std::int64_t>(count->second), noun)}, ", ");
        }
    }
    const auto device =
        std::ranges::find(machine.devices, result.device, &results::DeviceRecord::id);
    if (device != machine.devices.end() && results::is_near_idle(result, device->idle_watts)) {
        remarks = report::joined({remarks, "near idle"}, ", ");
    }
    if (const auto rating = result.figures.find("gflops"); rating != result.figures.end()) {
        remarks =
            report::joined({remarks, "rated " + quantity(1e9 * rating->second, "FLOP/s")}, ", ");
    }
    remarks = report::joined(
        {remarks, result.busy.empty() ? "" : "BUSY MACHINE",
         result.simulation ? "simulated: " + format_count(result.simulation->cycles, "cycle") : "",
         result.is_partial()
             ? "on the host: " + report::joined(result.simulation->host_kernels, " ")
             : ""},
        ", ");
    const results::Timing& timing = *result.timing;
    const std::string joules =
        result.joules ? (result.joules_estimated ? "~" : "") + quantity(*result.joules, "J") : "";
    return fmt::format(
        table_row, result.device, quantity(timing.median, "s"), quantity(timing.mean, "s"),
        result.simulation ? "" : fmt::format("{:.1f} %", 100 * timing.deviation / timing.mean),
        rate_of(result, "bytes", "B/s"), rate_of(result, "flops", "FLOP/s"), joules, remarks);
}

/// Keeps the order in which each group first appears.
template <class Key>
std::vector<std::vector<const Result*>> grouped(const std::vector<const Result*>& all, Key key) {
    std::vector<std::vector<const Result*>> groups;
    std::map<std::string, std::size_t> places;
    for (const Result* result : all) {
        const std::size_t place = places.emplace(key(*result), groups.size()).first->second;
        groups.resize(places.size());
        groups[place].push_back(result);
    }
    return groups;
}

}  // namespace

std::string results_text(const results::Run& run) {
    std::vector<const Result*> all;
    all.reserve(run.results.size());
    for (const Result& result : run.results) {
        all.push_back(&result);
    }
    std::string text = machine_lines(run);
    const auto add_line = [&text](const std::string& line) {
        text += one_line(line.substr(0, line.find_last_not_of(' ') + 1)) + '\n';
    };
    const auto job_name = [](const Result& result) {
        return result.workload + ": " + result.problem;
    };
    for (const auto& study : grouped(all, [](const Result& result) { return result.study; })) {
        text += fmt::format("\n== {}\n", study.front()->study);
        add_line(fmt::format(table_row, "device", "median", "mean", "deviation", "memory",
                             "arithmetic", "energy", ""));
        for (const std::vector<const Result*>& job : grouped(study, job_name)) {
            add_line(job_name(*job.front()));
            for (const Result* result : job) {
                add_line(result_line(*result, job, run.machine));
            }
        }
    }
    if (std::ranges::any_of(run.results, &Result::joules_estimated)) {
        text += '\n';
        add_line("~ is an estimate, from --watts or from the watts of the simulated board.");
    }
    return text;
}

}  // namespace wavelane::tools::studies
