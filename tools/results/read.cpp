// Six keys of a result are all that a script needs to write, and a user may edit them. So they
// rule, and the further keys count only where they agree with them.
#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <set>

#include "results/estimates.hpp"
#include "results/object.hpp"
#include "results/results.hpp"
#include "wavelane/error.hpp"

namespace wavelane::results {
namespace {

constexpr std::size_t max_mebibytes = 16;
constexpr int max_depth = 32;

void read_job(const Object& entry, Result& result) {
    const std::string name = entry.text("case");
    result.study = entry.text("study");
    result.workload = entry.text_or("workload", result.study);
    result.problem = entry.text_or("problem", name);
    result.settings = entry.object("settings").named_texts();
    if (case_name(result) != name) {
        // A workload with the name of its study is renamed with it.
        result.workload = result.study;
    }
    if (case_name(result) != name) {
        result.problem = name;
        result.settings.clear();
    }
}

Timing read_spread(const Object& spread) {
    const Timing timing{spread.amount("median"), spread.amount("mean"), spread.amount("deviation"),
                        spread.amount("least"),  spread.amount("most"), spread.count("repeats", 0)};
    if (timing.median < timing.least || timing.median > timing.most) {
        spread.refuse("median", "between least and most");
    }
    return timing;
}

void read_time(const Object& entry, Result& result) {
    const std::optional<double> seconds =
        entry.is_null("seconds") ? std::nullopt : std::optional(entry.amount("seconds"));
    if (entry.has("timing")) {
        result.timing = read_spread(entry.object("timing"));
        if (result.timing->median == seconds) {
            return;
        }
        // The times of the phases belong to the time that was replaced.
        std::erase_if(result.figures,
                      [](const auto& pair) { return pair.first.ends_with("seconds"); });
    }
    result.timing.reset();
    if (seconds) {
        result.timing = Timing{*seconds, *seconds, 0, *seconds, *seconds, 0};
    }
}

Outcome stated_outcome(const Object& entry) {
    const std::string word = entry.text_or("outcome", "unchecked");
    for (const Outcome outcome :
         {Outcome::checked, Outcome::unchecked, Outcome::wrong, Outcome::failed}) {
        if (word == to_string(outcome)) {
            return outcome;
        }
    }
    entry.refuse("outcome", "one of the words checked, unchecked, wrong and failed");
}

void read_outcome(const Object& entry, Result& result) {
    const Outcome stated = stated_outcome(entry);
    const bool checked = entry.flag("checked");
    if (!checked && stated == Outcome::wrong) {
        result.outcome = Outcome::wrong;
    } else if (!result.timing) {
        result.outcome = Outcome::failed;
    } else {
        result.outcome = checked ? Outcome::checked : Outcome::unchecked;
    }
    const std::string message = entry.text_or("message", "");
    result.message = result.outcome == stated || !entry.has("outcome") ? message : "";
}

Simulation read_simulation(const Object& object) {
    // So that the cycles of all results add up within 64 bits.
    constexpr double most_cycles = 1e14;
    if (object.amount("cycles") > most_cycles) {
        object.refuse("cycles", fmt::format("at most {:g}", most_cycles));
    }
    return {static_cast<std::int64_t>(object.amount("cycles")),
            object.amount_if_given("useful_lane_share").value_or(0),
            object.text_or("memory_model", ""), object.texts("host_kernels")};
}

Result read_result(const Object& entry) {
    Result result;
    read_job(entry, result);
    result.device = entry.text("device");
    const Object figures = entry.object("figures");
    for (const std::string& key : figures.keys()) {
        const bool is_work = key == "bytes" || key == "flops" || key.ends_with("seconds");
        result.figures[key] = is_work ? figures.amount(key) : figures.number(key);
    }
    read_time(entry, result);
    read_outcome(entry, result);
    result.joules = entry.amount_if_given("joules");
    result.joules_estimated = entry.has("joules_estimated") && entry.flag("joules_estimated");
    result.chosen = entry.text_or("chosen", "");
    result.busy = entry.text_or("busy", "");
    if (entry.has("simulation")) {
        result.simulation = read_simulation(entry.object("simulation"));
    }
    return result;
}

Machine read_machine(const Object& object, const std::string& file_name) {
    Machine machine{.name = object.text_or("name", file_name),
                    .processor = object.text_or("processor", ""),
                    .cores = object.has("cores") ? object.count("cores", 0) : 0,
                    .memory_bytes = object.amount_if_given("memory_bytes").value_or(0),
                    .system = object.text_or("system", ""),
                    .compiler = object.text_or("compiler", "")};
    if (object.has("devices")) {
        for (const Object& device : object.objects("devices")) {
            machine.devices.push_back({device.text("id"), device.text_or("name", ""),
                                       device.text_or("energy_sensor", ""),
                                       device.amount_if_given("idle_watts")});
        }
    }
    return machine;
}

void check_format(const Object& file, std::string_view expected) {
    const std::string name = file.text_or("format", std::string(expected));
    if (name != expected) {
        throw InputError(fmt::format("its format is '{:.60}', not '{}'", name, expected));
    }
    // Scripts need not give a version: their six keys are those of the first.
    const int version = file.has("format_version") ? file.count("format_version", 1) : 1;
    if (version > format_version) {
        throw InputError(fmt::format(
            "its format version {} is newer than the {} that this program reads. Update wavelane",
            version, format_version));
    }
}

Run read_content(const Object& file, const std::string& file_name) {
    check_format(file, format_name);
    if (!file.has("results")) {
        throw InputError("it has no list 'results'. 'wavelane bench -o FILE.json' writes one");
    }
    Run run{.version = file.text_or("version", ""),
            .date = file.text_or("date", ""),
            .machine = read_machine(file.object("machine"), file_name),
            .complete = !file.has("complete") || file.flag("complete"),
            .device = file.text_or("device", "all"),
            .startup_seconds = file.object("seconds").amount_if_given("startup").value_or(0),
            .quick = file.has("quick") && file.flag("quick"),
            .device_faults = file.texts("device_faults"),
            .left_out = file.texts("left_out")};
    for (const Object& entry : file.objects("results")) {
        run.results.push_back(read_result(entry));
    }
    return run;
}

std::string read_bytes(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    std::string bytes;
    std::array<char, 1 << 16> block{};
    while (file) {
        bytes.append(block.data(), file.read(block.data(), block.size()).gcount());
        if (bytes.size() > max_mebibytes << 20) {
            throw InputError(fmt::format("it is larger than the limit of {} MiB", max_mebibytes));
        }
    }
    if (!file.eof()) {
        throw InputError(fmt::format("cannot read: {}", std::strerror(errno)));
    }
    return bytes;
}

/// Before parsing, which would spend a hundred bytes on every bracket.
void check_depth(std::string_view bytes) {
    int depth = 0;
    bool in_string = false;
    for (std::size_t place = 0; place < bytes.size(); ++place) {
        const char next = bytes[place];
        if (next == '"') {
            in_string = !in_string;
        } else if (in_string) {
            place += next == '\\' ? 1 : 0;
        } else if (next == ']' || next == '}') {
            --depth;
        } else if ((next == '[' || next == '{') && ++depth > max_depth) {
            throw InputError(fmt::format("it nests deeper than the limit of {} levels", max_depth));
        }
    }
}

Json parse(const std::string& bytes) {
    if (bytes.find_first_not_of(" \t\r\n") == std::string::npos) {
        throw InputError("it is empty");
    }
    if (bytes.find('\0') != std::string::npos) {
        throw InputError("it is UTF-16 or binary data. A results file is JSON in UTF-8");
    }
    check_depth(bytes);
    try {
        return Json::parse(bytes);
    } catch (const Json::exception& error) {
        // Without the library's error code, and without the bytes that it quotes.
        std::string_view cause = error.what();
        cause.remove_prefix(cause.find("] ") + 2);
        throw InputError(fmt::format("it is damaged or cut short, or is not JSON: {:.200}",
                                     cause.substr(0, cause.find("; last read"))));
    }
}

/// Puts the file's name before any complaint about its text.
template <class Parse>
auto read_with(const std::filesystem::path& path, const Parse& parse_text) {
    try {
        return parse_text(read_bytes(path), path.filename().string());
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}.", path.string(), error.what()));
    }
}

}  // namespace

Run read_run(const std::filesystem::path& path) {
    return read_with(path, [](const std::string& text, const std::string& name) {
        return read_content({parse(text), ""}, name);
    });
}

std::vector<Run> parse_runs(const std::string& text, const std::string& file_name) {
    const Json json = parse(text);
    const Object file(json, "");
    if (file.has("results") || !file.has("estimates")) {
        return {read_content(file, file_name)};
    }
    check_format(file, estimate_format_name);
    std::vector runs{read_estimates(file, file_name)};
    if (file.has("measured")) {
        runs.push_back(read_content(file.object("measured"), file_name));
    }
    return runs;
}

std::vector<Run> read_runs(std::span<const std::string> paths) {
    const auto problem_of = [](const Result& result) {
        return std::array{result.study, result.workload, result.problem};
    };
    std::vector<Run> runs;
    std::vector<Run> beside_estimates;
    std::set<std::array<std::string, 3>> measured;
    const auto keep = [&](Run& run) {
        for (const Result& result : run.results) {
            if (source_of(result) == "measured") {
                measured.insert(problem_of(result));
            }
        }
        runs.push_back(std::move(run));
    };
    for (const std::string& path : paths) {
        std::vector<Run> found = read_with(path, parse_runs);
        keep(found.front());
        std::move(found.begin() + 1, found.end(), std::back_inserter(beside_estimates));
    }
    for (Run& run : beside_estimates) {
        std::erase_if(run.results,
                      [&](const Result& result) { return measured.contains(problem_of(result)); });
        if (!run.results.empty()) {
            keep(run);
        }
    }
    return runs;
}

}  // namespace wavelane::results
