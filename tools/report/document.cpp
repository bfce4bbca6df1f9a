#include "report/document.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/papers.hpp"
#include "report/summary.hpp"
#include "report/words.hpp"
#include "support/text_output.hpp"

namespace wavelane::report {
namespace {

Cell plain(const std::string& text, const std::string& note = "") {
    return {Line{text, note}};
}

Table headed(std::initializer_list<const char*> heads, std::string_view caption = "") {
    Table table{std::string(caption)};
    for (const char* head : heads) {
        table.heads.push_back(plain(head));
    }
    return table;
}

Cell job_cell(const Job& job) {
    return plain(job.title(), job.problem());
}

Cell ranking_cell(const Ranking& ranking) {
    const bool wins = ranking.has_winner();
    if (ranking.first == nullptr) {
        return plain("", ranking.outcome());
    }
    return {Line{ranking.outcome(), ranking.reason(),
                 wins ? std::optional(ranking.first->colour) : std::nullopt, wins}};
}

Section verdict_section(const std::vector<Verdict>& verdicts, bool of_shuffles) {
    const bool has_joules = std::ranges::any_of(
        verdicts, [](const Verdict& one) { return one.energy.first != nullptr; });
    Table table = headed({"Workload", "Fastest", "Most frugal"});
    table.heads.resize(has_joules ? 3 : 2);
    for (const Verdict& verdict : verdicts) {
        if (verdict.job->is_only_on_paper() || verdict.job->is_shuffled() != of_shuffles) {
            continue;
        }
        Cell fastest = ranking_cell(verdict.time);
        for (const MethodVerdict& method : verdict.methods) {
            fastest.push_back({"Method on " + method.text()});
        }
        if (!verdict.not_counted.empty()) {
            fastest.push_back({"", "not counted: " + joined(verdict.not_counted, "; ")});
        }
        table.rows.push_back({job_cell(*verdict.job), fastest, ranking_cell(verdict.energy)});
        table.rows.back().resize(table.heads.size());
    }
    return {
        .heading = of_shuffles ? "Verdicts on shuffled grids" : "Kernel studies and all verdicts",
        .tables = {table},
        .folded = of_shuffles};
}

Section flaw_section(const Survey& survey) {
    Table table = headed({"Workload", "Device", "What happened"});
    for (const Job& job : survey.jobs) {
        for (const Entry& entry : job.entries) {
            if (entry.is_broken()) {
                table.rows.push_back({job_cell(job), plain(entry.contender, entry.variant),
                                      plain(entry.flaw(), entry.result->message)});
            }
        }
    }
    return {"Wrong and failed", "", {table}};
}

Section chart_section(const Survey& survey, Measure measure) {
    Section section{
        "Time", std::string(bar_legend) +
                    " Each chart has its own scale, from zero. An "
                    "outline is unchecked, simulated or estimated, and “it.” counts iterations."};
    if (measure == Measure::joules) {
        section = {"Energy",
                   "Joules of one run, idle power included, wherever two results compare. An "
                   "outline is an estimate, "
                   "or unchecked. A result that is missing has no joules."};
    }
    for (const Job& job : survey.groups) {
        const auto has_joules = [](const Entry& entry) {
            return (entry.counts() || entry.projects()) && entry.joules() > 0;
        };
        if (measure == Measure::seconds ? !job.is_only_emulated()
                                        : std::ranges::count_if(job.entries, has_joules) > 1) {
            section.charts.push_back(bar_chart(job, measure));
        }
    }
    section.text = section.charts.empty() ? "" : section.text;
    return section;
}

constexpr const char* no_roofs =
    "This needs a device's triad and peak, which 'wavelane bench ceilings' measures.";

constexpr const char* above_the_roof =
    "Work can beat the roof: heat's bytes are counted for each step, but it may take several steps "
    "for each pass over memory; small problems stay in a cache; and a kernel may need fewer "
    "operations than are counted.";

Section roofline_section(const Survey& survey, const std::vector<Roof>& roofs) {
    if (roofs.empty()) {
        return {"Roofline", no_roofs};
    }
    return {"Roofline",
            "The line is what the device's own peak and best stream allow, which is its triad or a "
            "vector kernel of like size: memory limits work under the slope, and arithmetic under "
            "the flat part. A point is a workload at its fastest, on its largest problem. " +
                std::string(above_the_roof),
            {},
            roofline_charts(survey, roofs)};
}

Section portability_section(const Survey& survey, const std::vector<Roof>& roofs) {
    Table table = headed({"Workload", "Portability"});
    for (const Roof& roof : roofs) {
        table.heads.push_back(plain(roof.platform->label));
    }
    for (const Portability& row : portability_of(survey, roofs)) {
        const bool is_partial = row.devices == 1 || row.devices < std::ssize(roofs);
        const std::string note =
            is_partial ? "on " + tools::format_count(row.devices, "device") : "";
        auto& cells = table.rows.emplace_back(std::vector{
            job_cell(*row.job), Cell{Line{percent(row.figure), note, {}, true, row.figure}}});
        for (const std::optional<double>& efficiency : row.efficiencies) {
            cells.push_back(!efficiency ? plain("", "no result")
                                        : plain(percent(*efficiency),
                                                *efficiency == 0 ? "wrong or failed" : ""));
        }
    }
    if (table.rows.empty()) {
        return {"Performance portability",
                roofs.empty() ? no_roofs : "No workload states its bytes or operations."};
    }
    return {"Performance portability",
            "How near each device comes to its roofline, and the harmonic mean of those shares "
            "(Pennycook, Sewall and Lee). A share above 100 % enters it as 100 %. A device that "
            "never got the answer right makes it 0. " +
                std::string(above_the_roof),
            {table}};
}

Cell our_ratios(const Survey& survey, const Paper& paper, const Published& published) {
    Cell cell;
    for (const auto& [above, below] : pairs_for(survey, paper, published)) {
        const Measure measure = published.measure;
        const bool estimated = measure == Measure::joules &&
                               (above->result->joules_estimated || below->result->joules_estimated);
        const std::string other = above->platform == below->platform ? "" : below->contender;
        cell.push_back({times(amount_of(*above, measure) / amount_of(*below, measure)) +
                            (estimated ? " (estimate)" : ""),
                        joined({above->contender, other}, " over "), above->colour, true});
    }
    return cell.empty() ? plain("", "not measured on hardware") : cell;
}

Section paper_section(const Survey& survey) {
    Section section{"Beside the papers",
                    "Each is a ratio of times, unless it says joules: above 1, the first takes "
                    "longer. The papers had other hardware, code and sizes, so compare tendencies, "
                    "not digits."};
    bool has_ours = false;
    for (const Paper& paper : papers()) {
        Table table = headed({"Ratio", "Published", "Ours"}, paper.title);
        for (const Published& published : paper.ratios) {
            table.rows.push_back(
                {plain(std::string(published.what)),
                 {Line{times(published.ratio), std::string(published.source), {}, true}},
                 our_ratios(survey, paper, published)});
            has_ours = has_ours || table.rows.back().back().front().strong;
        }
        section.tables.push_back(table);
    }
    section.folded = !has_ours;
    return section;
}

std::string origin_of(const Survey& survey) {
    std::vector<std::string> parts;
    for (const Host& host : survey.hosts) {
        const std::string& date = host.runs.front()->date;
        const auto is_hardware = [&host](const Platform& platform) {
            return platform.host == &host && !platform.is_projected;
        };
        if (std::ranges::none_of(survey.platforms, is_hardware)) {
            continue;
        }
        parts.push_back(joined({host.name, date.substr(0, date.find('T'))}, ", "));
    }
    return joined(parts, " · ");
}

Cell host_cell(const Host& host) {
    const results::Machine& machine = host.runs.front()->machine;
    Cell cell = plain(host.name,
                      joined({machine.processor == host.name ? "" : machine.processor,
                              machine.cores > 0 ? tools::format_count(machine.cores, "core") : "",
                              machine.memory_bytes > 0 ? quantity(machine.memory_bytes, "B") : "",
                              machine.system, machine.compiler},
                             ", "));
    for (const results::Run* run : host.runs) {
        cell.push_back({"", joined({run->version.empty() ? "" : "wavelane " + run->version,
                                    run->date, run->complete ? "" : "incomplete"},
                                   ", ")});
    }
    return cell;
}

Section machine_section(const Survey& survey) {
    Table table = headed({"Machine", "Devices", "Energy sensors"});
    for (const Host& host : survey.hosts) {
        Cell devices;
        Cell sensors;
        for (const Platform& platform : survey.platforms) {
            const results::DeviceRecord& device = platform.device;
            if (platform.host != &host) {
                continue;
            }
            devices.push_back({device.id, device.name, platform.colour});
            const std::string idle =
                device.idle_watts ? "idle " + quantity(*device.idle_watts, "W") : "";
            if (!device.energy_sensor.empty() || device.idle_watts) {
                sensors.push_back({joined({device.id, idle}, ", "), device.energy_sensor});
            }
        }
        table.rows.push_back({host_cell(host), devices, sensors});
    }
    return {"Machines", "", {table}};
}

Cell time_cell(const Entry& entry) {
    if (!entry.result->timing) {
        return plain(entry.flaw());
    }
    const results::Timing& timing = *entry.result->timing;
    const std::string spread = fmt::format("mean {} ± {}, {} repeats", quantity(timing.mean, "s"),
                                           quantity(timing.deviation, "s"), timing.repeats);
    const Result& result = *entry.result;
    return plain(
        joined({amount_text(entry, Measure::seconds), entry.flaw()}, ", "),
        joined(
            {timing.repeats > 1 ? spread : "", result.busy.empty() ? "" : "busy: " + result.busy,
             result.simulation ? tools::format_count(result.simulation->cycles, "cycle") : "",
             result.is_partial() ? "on the host: " + joined(result.simulation->host_kernels, ", ")
                                 : ""},
            "; "));
}

Section result_section(const Survey& survey) {
    Table table = headed({"Study and case", "Device", "Median", "Energy"});
    for (const Job& job : survey.jobs) {
        for (const Entry& entry : job.entries) {
            const Result& result = *entry.result;
            table.rows.push_back(
                {plain(result.study, results::case_name(result)),
                 plain(entry.platform->label, entry.emulated() ? "emulator" : ""), time_cell(entry),
                 plain(entry.joules() > 0 ? amount_text(entry, Measure::joules) : "")});
        }
    }
    return {.heading = "All results", .tables = {table}, .folded = true};
}

}  // namespace

Document document_of(const Survey& survey) {
    const std::vector<Verdict> verdicts = verdicts_of(survey);
    const std::vector<Roof> roofs = roofs_of(survey);
    Document document{"Which device wins?", origin_of(survey), headline(survey),
                      opening_table(survey), caveats(survey)};
    const auto add = [&document](Section section) {
        std::erase_if(section.tables, [](const Table& table) { return table.rows.empty(); });
        if (!section.text.empty() || !section.tables.empty()) {
            document.sections.push_back(std::move(section));
        }
    };
    add(verdict_section(verdicts, false));
    add(verdict_section(verdicts, true));
    add(flaw_section(survey));
    add(chart_section(survey, Measure::seconds));
    add(chart_section(survey, Measure::joules));
    add(roofline_section(survey, roofs));
    add(portability_section(survey, roofs));
    add(paper_section(survey));
    add(machine_section(survey));
    add(result_section(survey));
    return document;
}

}  // namespace wavelane::report
