#include "report/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "report/words.hpp"
#include "wavelane/error.hpp"

namespace wavelane::report {
namespace {

constexpr std::size_t max_platforms = 100;
constexpr std::size_t max_host_letters = 200;

/// Unlike any other list's.
std::string key_of(std::initializer_list<std::string_view> names) {
    std::string key;
    for (const std::string_view name : names) {
        key += fmt::format("{}:{}", name.size(), name);
    }
    return key;
}

std::string key_of(const Result& result) {
    return key_of({result.study, results::case_name(result), result.device});
}

/// Two runs that measure the same thing stay apart, so that they can be compared.
bool adds_to(const results::Run& run, const results::Run& earlier) {
    const results::Machine& ours = run.machine;
    const results::Machine& theirs = earlier.machine;
    if (ours.processor.empty() || ours.processor != theirs.processor || ours.name != theirs.name ||
        ours.cores != theirs.cores || ours.compiler != theirs.compiler ||
        run.version != earlier.version) {
        return false;
    }
    std::map<std::string, std::string> names;
    for (const results::DeviceRecord& device : theirs.devices) {
        names[device.id] = device.name;
    }
    std::set<std::string> measured;
    for (const Result& result : earlier.results) {
        measured.insert(key_of(result));
    }
    return std::ranges::none_of(ours.devices,
                                [&](const results::DeviceRecord& device) {
                                    return names.contains(device.id) &&
                                           names[device.id] != device.name;
                                }) &&
           std::ranges::none_of(run.results,
                                [&](const Result& one) { return measured.contains(key_of(one)); });
}

Host& host_of(const results::Run& run, std::deque<Host>& hosts) {
    for (Host& host : hosts) {
        if (std::ranges::all_of(host.runs, [&](auto* earlier) { return adds_to(run, *earlier); })) {
            return host;
        }
    }
    const std::string wanted =
        run.machine.name.empty() ? "unnamed" : clipped(run.machine.name, max_host_letters);
    std::string name = wanted;
    for (int copy = 2; std::ranges::count(hosts, name, &Host::name) > 0; ++copy) {
        name = fmt::format("{} ({})", wanted, copy);
    }
    return hosts.emplace_back(Host{name, {}});
}

const Platform& platform_of(const Host& host, const Result& result,
                            std::deque<Platform>& platforms) {
    const std::string& id = result.device;
    for (Platform& platform : platforms) {
        if (platform.host == &host && platform.device.id == id) {
            platform.is_projected = platform.is_projected || result.is_projected();
            return platform;
        }
    }
    if (platforms.size() == max_platforms) {
        throw InputError(
            fmt::format("a report holds at most {} devices. Give fewer results.", max_platforms));
    }
    const auto& described = host.runs.back()->machine.devices;
    const auto record = std::ranges::find(described, id, &results::DeviceRecord::id);
    const results::DeviceRecord device =
        record == described.end() ? results::DeviceRecord{.id = id} : *record;
    return platforms.emplace_back(Platform{
        .host = &host,
        .device = device,
        .product = clipped(product_name(host.runs.back()->machine, device), max_host_letters),
        .is_projected = result.is_projected()});
}

/// Adds the id or the machine to a product name that several devices have.
void tell_products_apart(std::deque<Platform>& platforms) {
    const std::deque<Platform> all = platforms;
    for (Platform& platform : platforms) {
        bool needs_id = false;
        bool needs_host = false;
        for (const Platform& other : all) {
            if (other.product == platform.product && !platform.is_projected) {
                needs_id = needs_id || other.device.id != platform.device.id;
                needs_host = needs_host || other.host != platform.host;
            }
        }
        platform.product += (needs_id ? " as " + platform.device.id : "") +
                            (needs_host ? " on " + platform.host->name : "");
    }
}

/// Returns the number of colours taken.
int label_platforms(std::deque<Platform>& platforms) {
    int colours = 0;
    for (Platform& platform : platforms) {
        const std::string& id = platform.device.id;
        const auto has_id = [&id](const Platform& other) { return other.device.id == id; };
        const bool is_alone = std::ranges::count_if(platforms, has_id) == 1;
        platform.label = is_alone ? id : fmt::format("{} ({})", id, platform.host->name);
        platform.colour = results::is_emulator(id) || platform.is_projected ? -1 : colours++;
    }
    return colours;
}

using Setting = std::pair<std::string, std::string>;

/// A word such as "single-task" speaks for itself, and "2" or "off" does not.
std::string setting_text(const std::string& key, const std::string& value) {
    const bool is_word =
        value.size() > 4 && std::isalpha(static_cast<unsigned char>(value[0])) != 0;
    return is_word ? value : key + "=" + value;
}

/// A contender's first entry names the settings that vary, and its others how they differ from it.
void name_variants(Job& job) {
    std::map<std::string, std::set<std::string>> values;
    std::map<std::string, std::size_t> entries_of;
    std::map<std::string, std::map<Setting, std::size_t>> uses_by;
    for (const Entry& entry : job.entries) {
        ++entries_of[entry.contender];
        for (const auto& setting : entry.result->settings) {
            values[setting.first].insert(setting.second);
            ++uses_by[entry.contender][setting];
        }
    }
    const Entry* first = &job.entries.front();
    for (Entry& entry : job.entries) {
        first = first->contender == entry.contender ? first : &entry;
        std::vector<std::string> varying;
        std::vector<std::string> changed;
        for (const auto& [key, value] : entry.result->settings) {
            const bool is_usual =
                uses_by[entry.contender][{key, value}] == entries_of[entry.contender];
            if (key != "program" && (!is_usual || values[key].size() > 1)) {
                varying.push_back(setting_text(key, value));
                changed.push_back(first->setting(key) == value ? "" : varying.back());
            }
        }
        const std::string changes = joined(changed, ", ");
        entry.variant = changes.empty() ? joined(varying, ", ") : changes;
    }
}

/// Programs have settings of their own, which need not match another's.
std::string algorithm_of(const Entry& entry) {
    static const std::set<std::string> of_device{"threads", "ranks",   "launch",      "unroll",
                                                 "kernels", "profile", "coarse-loads"};
    std::string words;
    for (const auto& [key, value] : entry.result->settings) {
        words += of_device.contains(key) ? "" : key_of({key, value});
    }
    return entry.setting("program").empty() ? words : "";
}

/// Keeps the order in which the keys first appear.
template <typename Item, typename Key>
void gather(std::vector<Item>& items, const Key& key) {
    std::map<std::string, std::size_t> places;
    std::vector<std::vector<Item>> groups;
    for (Item& item : items) {
        const std::size_t place = places.emplace(key(item), places.size()).first->second;
        groups.resize(places.size());
        groups[place].push_back(std::move(item));
    }
    items.clear();
    for (std::vector<Item>& group : groups) {
        std::ranges::move(group, std::back_inserter(items));
    }
}

/// Most settings say how a job was done. These two say which job it was.
std::string grid_of(const Entry& entry) {
    const std::string shuffle = entry.setting("shuffle");
    return joined(
        {entry.setting("grid"), shuffle.empty() || shuffle == "0" ? "" : "shuffle=" + shuffle},
        ", ");
}

void add_each_grid(const Job& group, std::vector<Job>& jobs) {
    std::map<std::string, std::size_t> places;
    const std::size_t first = jobs.size();
    for (const Entry& entry : group.entries) {
        const auto [place, is_new] = places.emplace(grid_of(entry), jobs.size());
        if (is_new) {
            jobs.push_back({.grid = place->first});
        }
        jobs[place->second].entries.push_back(entry);
    }
    for (Job& job : std::span(jobs).subspan(first)) {
        name_variants(job);
    }
}

}  // namespace

bool Entry::counts() const {
    return result->outcome == Outcome::checked && source_of(*result) == "measured" &&
           result->timing && seconds() >= least_amount;
}

std::string Entry::flaw() const {
    if (projects()) {
        return std::string(source_of(*result));
    }
    if (result->outcome != Outcome::checked) {
        return std::string(to_string(result->outcome));
    }
    if (emulated()) {
        return "emulator";
    }
    return counts() ? "" : "no measurable time";
}

bool Entry::is_peer() const {
    const std::string program = setting("program");
    return !program.empty() && program != "wavelane";
}

double Entry::joules() const {
    return result->joules >= least_amount ? *result->joules : 0;
}

double Entry::figure(const std::string& name) const {
    return result->figures.contains(name) ? result->figures.at(name) : 0;
}

std::string Entry::setting(const std::string& name) const {
    return result->settings.contains(name) ? result->settings.at(name) : "";
}

bool Job::is_only_emulated() const {
    return std::ranges::all_of(entries,
                               [](const Entry& entry) { return entry.flaw() == "emulator"; });
}

bool Job::is_only_on_paper() const {
    return std::ranges::all_of(
        entries, [](const Entry& entry) { return entry.flaw() == "emulator" || entry.projects(); });
}

std::string Job::title() const {
    const Result& result = first();
    return joined({result.study, result.workload == result.study ? "" : result.workload}, ": ");
}

std::string Job::problem() const {
    return joined({first().problem, grid}, ", ");
}

std::string Job::name() const {
    return joined({title(), problem()}, ", ");
}

Survey::Survey(std::span<const results::Run> runs) {
    std::map<std::string, std::size_t> places;
    for (const results::Run& run : runs) {
        Host& host = host_of(run, hosts);
        host.runs.push_back(&run);
        for (const Result& result : run.results) {
            const std::string key = key_of({result.study, result.workload, result.problem});
            const std::size_t place = places.emplace(key, places.size()).first->second;
            groups.resize(places.size());
            groups[place].entries.push_back({&result, &platform_of(host, result, platforms), &run});
        }
    }
    tell_products_apart(platforms);
    const int device_colours = label_platforms(platforms);
    std::map<std::string, int> peer_colours;
    for (Job& job : groups) {
        for (Entry& entry : job.entries) {
            entry.contender = joined({entry.setting("program"), entry.platform->label}, " on ");
            entry.product = joined(
                {entry.is_peer() ? entry.setting("program") : "", entry.platform->product}, " on ");
            entry.algorithm = algorithm_of(entry);
            const int unused = device_colours + static_cast<int>(peer_colours.size());
            entry.colour = entry.is_peer()
                               ? peer_colours.emplace(entry.contender, unused).first->second
                               : entry.platform->colour;
        }
        gather(job.entries, [](const Entry& entry) { return entry.contender; });
        name_variants(job);
    }
    gather(groups, [](const Job& job) { return job.first().study; });
    const auto is_ceiling = [](const Job& job) { return job.first().study == "ceilings"; };
    const auto ceilings = std::ranges::find_if(groups, is_ceiling);
    std::rotate(ceilings, std::find_if_not(ceilings, groups.end(), is_ceiling), groups.end());
    for (const Job& group : groups) {
        add_each_grid(group, jobs);
    }
}

}  // namespace wavelane::report
