// Six keys of a result are all that a script needs to write, and a user may edit them. So they
// rule, and the further keys count only where they agree with them.
#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "results/results.hpp"
#include "wavelane/error.hpp"

namespace wavelane::results {
namespace {

using Json = nlohmann::json;

constexpr std::size_t max_mebibytes = 16;
constexpr std::size_t max_results = 20'000;
constexpr int max_depth = 32;
constexpr double max_amount = 1e30;
constexpr double max_count = 1e9;

/// An object of the file. A key that is null counts as missing.
class Object {
public:
    /// `place` leads the name of each key in a message, such as "results[3].".
    Object(const Json& json, std::string place) : json_(json), place_(std::move(place)) {}

    [[nodiscard]] bool has(const std::string& key) const {
        return json_.contains(key) && !json_[key].is_null();
    }
    [[nodiscard]] bool is_null(const std::string& key) const {
        return json_.contains(key) && json_[key].is_null();
    }

    [[noreturn]] void refuse(const std::string& key, std::string_view expected) const {
        const std::string found = !json_.contains(key) ? "it is missing"
                                  : json_[key].is_number()
                                      ? "it is " + json_[key].dump()
                                      : fmt::format("its type is {}", json_[key].type_name());
        throw InputError(fmt::format("{}{:.60} must be {}, but {}", place_, key, expected, found));
    }

    [[nodiscard]] std::string text(const std::string& key) const {
        return typed(key, &Json::is_string, "a string").get<std::string>();
    }
    [[nodiscard]] std::string text_or(const std::string& key, const std::string& usual) const {
        return has(key) ? text(key) : usual;
    }
    [[nodiscard]] bool flag(const std::string& key) const {
        return typed(key, &Json::is_boolean, "true or false").get<bool>();
    }
    [[nodiscard]] double number(const std::string& key) const {
        return typed(key, &Json::is_number, "a number").get<double>();
    }
    [[nodiscard]] double amount(const std::string& key) const {
        const double value = number(key);
        if (value < 0 || value > max_amount) {
            refuse(key, fmt::format("a number from 0 to {:g}", max_amount));
        }
        return std::abs(value);
    }
    [[nodiscard]] std::optional<double> amount_if_given(const std::string& key) const {
        return has(key) ? std::optional(amount(key)) : std::nullopt;
    }
    [[nodiscard]] int count(const std::string& key, int least) const {
        const double value = number(key);
        if (value < least || value > max_count || value != std::floor(value)) {
            refuse(key, fmt::format("a whole number from {} to {:g}", least, max_count));
        }
        return static_cast<int>(value);
    }

    /// Empty if it is missing.
    [[nodiscard]] Object object(const std::string& key) const {
        static const Json empty = Json::object();
        return {has(key) ? typed(key, &Json::is_object, "an object") : empty, place_ + key + "."};
    }

    [[nodiscard]] std::vector<Object> objects(const std::string& key) const {
        const Json& list = typed(key, &Json::is_array, "a list");
        if (list.size() > max_results) {
            throw InputError(fmt::format("{}{} has {} entries, and the limit is {}", place_, key,
                                         list.size(), max_results));
        }
        std::vector<Object> found;
        for (const Json& item : list) {
            const std::string place = fmt::format("{}{}[{}]", place_, key, found.size());
            if (!item.is_object()) {
                throw InputError(fmt::format("{} must be an object, but its type is {}", place,
                                             item.type_name()));
            }
            found.emplace_back(item, place + ".");
        }
        return found;
    }

    /// Empty if it is missing.
    [[nodiscard]] std::vector<std::string> texts(const std::string& key) const {
        std::vector<std::string> found;
        if (!has(key)) {
            return found;
        }
        for (const Json& item : typed(key, &Json::is_array, "a list of strings")) {
            if (!item.is_string() || found.size() == max_results) {
                throw InputError(fmt::format("{}{} must be a list of at most {} strings", place_,
                                             key, max_results));
            }
            found.push_back(item.get<std::string>());
        }
        return found;
    }

    [[nodiscard]] std::vector<std::string> keys() const {
        std::vector<std::string> found;
        for (auto item = json_.begin(); item != json_.end(); ++item) {
            if (!item->is_null()) {
                found.push_back(item.key());
            }
        }
        return found;
    }

private:
    [[nodiscard]] const Json& typed(const std::string& key, bool (Json::*is_right)() const noexcept,
                                    std::string_view expected) const {
        if (!json_.contains(key) || !(json_[key].*is_right)()) {
            refuse(key, expected);
        }
        return json_[key];
    }

    const Json& json_;
    std::string place_;
};

void read_job(const Object& entry, Result& result) {
    const std::string name = entry.text("case");
    result.study = entry.text("study");
    result.workload = entry.text_or("workload", result.study);
    result.problem = entry.text_or("problem", name);
    const Object settings = entry.object("settings");
    for (const std::string& key : settings.keys()) {
        result.settings[key] = settings.text(key);
    }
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

void check_format(const Object& file) {
    const std::string name = file.text_or("format", std::string(format_name));
    if (name != format_name) {
        throw InputError(fmt::format("its format is '{:.60}', not '{}'", name, format_name));
    }
    // Scripts need not give a version: their six keys are those of the first.
    const int version = file.has("format_version") ? file.count("format_version", 1) : 1;
    if (version > format_version) {
        throw InputError(fmt::format(
            "its format version {} is newer than the {} that this program reads. Update wavelane",
            version, format_version));
    }
}

Run read_content(const Json& json, const std::string& file_name) {
    const Object file(json, "");
    check_format(file);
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

}  // namespace

Run read_run(const std::filesystem::path& path) {
    try {
        return read_content(parse(read_bytes(path)), path.filename().string());
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}.", path.string(), error.what()));
    }
}

}  // namespace wavelane::results
