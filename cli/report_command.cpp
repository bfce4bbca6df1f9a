#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "command.hpp"
#include "common_flags.hpp"
#include "report/opening.hpp"
#include "report/page.hpp"
#include "report/summary.hpp"
#include "report/words.hpp"
#include "support/console.hpp"
#include "support/json_output.hpp"
#include "support/output_file.hpp"
#include "support/spelling.hpp"
#include "watts_flag.hpp"

namespace wavelane::cli {
namespace {

constexpr const char* report_examples = R"(Examples:
  wavelane report results.json                       # the table and the verdicts
  wavelane report laptop.json cluster.json -o report.html
  wavelane report results.json estimate.json --watts cpu=280 -o report.html
  wavelane report results.json -o results.csv)";

struct ReportFlags {
    CommonFlags common;
    std::vector<std::string> inputs;
    std::string output;
    std::vector<report::Wattage> wattages;
};

Json contender_json(const report::Entry* entry) {
    if (entry == nullptr) {
        return nullptr;
    }
    const results::Result& result = *entry->result;
    return {{"device", result.device},
            {"machine", entry->platform->host->name},
            {"program", entry->is_peer() ? entry->setting("program") : "wavelane"},
            {"case", results::case_name(result)},
            {"seconds", result.timing ? Json(entry->seconds()) : Json()},
            {"joules", result.joules ? Json(*result.joules) : Json()},
            {"joules_estimated", result.joules_estimated},
            {"near_idle", entry->is_near_idle()},
            {"product", entry->product},
            {"source", source_of(result)},
            {"busy", !result.busy.empty()}};
}

Json ranking_json(const report::Ranking& ranking) {
    Json json = contender_json(ranking.first);
    if (ranking.first != nullptr) {
        json["lead"] = to_string(ranking.lead);
        json["factor"] = ranking.second != nullptr ? Json(ranking.factor()) : Json();
        json["next"] = contender_json(ranking.second);
    }
    return json;
}

Json methods_json(const report::Verdict& verdict) {
    Json list = Json::array();
    for (const report::MethodVerdict& method : verdict.methods) {
        const report::Entry& automatic = *method.automatic;
        list.push_back({{"device", automatic.result->device},
                        {"machine", automatic.platform->host->name},
                        {"chosen", automatic.result->chosen},
                        {"better", contender_json(method.better)}});
    }
    return list;
}

Json jobs_json(const report::Survey& survey) {
    Json list = Json::array();
    for (const report::Row& row : report::opening_rows(survey)) {
        Json devices = Json::array();
        for (const report::Entry& entry : row.job.entries) {
            Json& cell = devices.emplace_back(contender_json(&entry));
            cell["outcome"] = to_string(entry.result->outcome);
            cell["partly_on_host"] = entry.result->is_partial();
        }
        const results::Result& job = row.job.first();
        list.push_back({{"study", job.study},
                        {"workload", job.workload},
                        {"problem", job.problem},
                        {"devices", devices},
                        {"fastest", ranking_json(row.time)},
                        {"most_frugal", ranking_json(row.energy)}});
    }
    return list;
}

Json verdicts_json(const CommonFlags& flags, std::span<const results::Run> runs) {
    const report::Survey survey(runs);
    const std::vector<report::Verdict> verdicts = report::verdicts_of(survey);
    Json json = common_json(flags, DeviceChoice(flags).or_cpu());
    json["complete"] = std::ranges::all_of(runs, &results::Run::complete);
    json["summary"] = report::joined(report::headline(survey), " ");
    json["caveats"] = report::caveats(survey);
    json["jobs"] = jobs_json(survey);
    json["verdicts"] = Json::array();
    for (const report::Verdict& verdict : verdicts) {
        const results::Result& job = verdict.job->first();
        json["verdicts"].push_back({{"study", job.study},
                                    {"workload", job.workload},
                                    {"problem", verdict.job->problem()},
                                    {"fastest", ranking_json(verdict.time)},
                                    {"most_frugal", ranking_json(verdict.energy)},
                                    {"methods", methods_json(verdict)},
                                    {"not_counted", verdict.not_counted}});
    }
    return json;
}

void apply_wattages(const std::vector<report::Wattage>& wattages, std::vector<results::Run>& runs) {
    std::set<std::string> ids;
    std::set<std::string> takers;
    for (const results::Run& run : runs) {
        for (const results::Result& result : run.results) {
            if (!is_emulated(result)) {
                ids.insert(result.device);
            }
            if (report::takes_watts(result)) {
                takers.insert(result.device);
            }
        }
    }
    if (ids.empty() && !wattages.empty()) {
        throw InputError(
            "--watts: these files hold no result of a device, other than an emulator.");
    }
    const report::Watts watts = report::watts_by_device(wattages, {ids.begin(), ids.end()});
    for (const auto& [id, power] : watts) {
        if (!takers.contains(id)) {
            print_warning(
                fmt::format("--watts is not used for {}, where no time lacks joules.", id));
        }
    }
    for (results::Run& run : runs) {
        report::estimate_joules(watts, run);
    }
}

std::string report_text(std::span<const results::Run> runs) {
    const std::string verdicts = verdict_text(runs);
    return opening_text(runs) +
           (verdicts.empty() ? "" : "\n== kernel studies and all verdicts\n" + verdicts);
}

ExitCode write_report(const ReportFlags& flags) {
    const std::map<std::string, std::string (*)(std::span<const results::Run>)> writers{
        {".html", html_page}, {".md", markdown_page}, {".csv", csv_table}, {".svg", svg_charts}};
    check_outputs({{flags.output, {".html", ".md", ".csv", ".svg"}}}, flags.inputs);
    std::vector<std::string> paths = flags.inputs;
    std::ranges::replace(paths, std::string("-"), std::string("/dev/stdin"));
    std::vector<results::Run> runs = results::read_runs(paths);
    apply_wattages(flags.wattages, runs);
    const std::string verdicts =
        flags.common.json ? json_text(verdicts_json(flags.common, runs)) : report_text(runs);
    if (!flags.output.empty()) {
        const std::string ending = lower_case(flags.output.substr(flags.output.rfind('.')));
        write_text_file(flags.output, writers.at(ending)(runs));
    }
    print_output(verdicts);
    return ExitCode::success;
}

}  // namespace

Command add_report_command(CLI::App& program) {
    const auto flags = std::make_shared<ReportFlags>();
    CLI::App* command =
        program.add_subcommand("report", "Say which device wins, from the results of 'bench'");
    command->footer(report_examples);
    command
        ->add_option(
            "RESULTS", flags->inputs,
            "Results files of any machines, the JSON of 'estimate', or - for standard input")
        ->required()
        ->option_text("FILE...");
    command
        ->add_option("-o,--output", flags->output,
                     "Write the page (.html, .md), every result (.csv) or the charts (.svg)")
        ->option_text("FILE");
    add_watts_by_device(*command, flags->wattages);
    add_common_flags(*command, flags->common);
    return {command, [flags] { return write_report(*flags); }};
}

}  // namespace wavelane::cli
