#include "report/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/page.hpp"
#include "report/words.hpp"
#include "support/text_output.hpp"

namespace wavelane::report {
namespace {

/// "cuda:0 in 12, and cpu in 3", or nothing if no job had a contest.
std::string tally(const std::vector<Verdict>& verdicts, Ranking Verdict::*which,
                  std::string_view title) {
    std::map<std::string, int> wins;
    int contests = 0;
    int close = 0;
    for (const Verdict& verdict : verdicts) {
        const Ranking& ranking = verdict.*which;
        if (ranking.second != nullptr && !verdict.job->is_shuffled()) {
            ++contests;
            ++(ranking.lead == Lead::close ? close : wins[ranking.first->contender]);
        }
    }
    if (contests == 0) {
        return "";
    }
    std::multimap<int, std::string, std::greater<>> by_wins;
    for (const auto& [contender, count] : wins) {
        by_wins.emplace(count, contender);
    }
    std::vector<std::string> parts;
    for (const auto& [count, contender] : by_wins) {
        parts.push_back(parts.empty() ? fmt::format("{} is {} in {} of {}", contender, title, count,
                                                    tools::format_count(contests, "comparison"))
                                      : fmt::format("{} in {}", contender, count));
    }
    if (parts.empty()) {
        return fmt::format("No device is clearly {}.", title);
    }
    return joined(parts, ", ") +
           (close == 0 ? "." : fmt::format("; no clear winner in {}.", close));
}

std::string why_no_verdict(const std::vector<Verdict>& verdicts) {
    const auto broke = [](const Verdict& one) {
        return std::ranges::all_of(one.job->entries, &Entry::is_broken);
    };
    if (!std::ranges::all_of(verdicts, broke)) {
        return "no checked time comes from hardware";
    }
    const Result& first = verdicts.front().job->first();
    return verdicts.size() == 1 && first.study == "matrix" ? "no method solved " + first.problem
                                                           : "every result failed or was wrong";
}

/// Of each matrix on its fastest device; nothing if there is no matrix.
std::string method_summary(const std::vector<Verdict>& verdicts) {
    std::vector<const MethodVerdict*> leading;
    for (const Verdict& verdict : verdicts) {
        for (const MethodVerdict& method : verdict.methods) {
            if (method.automatic->contender == verdict.time.first->contender) {
                leading.push_back(&method);
            }
        }
    }
    if (leading.empty()) {
        return "";
    }
    if (leading.size() == 1) {
        return fmt::format("The method for {} on {}.", leading.front()->automatic->result->problem,
                           leading.front()->text());
    }
    const auto beaten = std::ranges::count_if(
        leading, [](const MethodVerdict* one) { return one->better != nullptr; });
    return beaten == 0
               ? fmt::format("On all {} matrices, auto is as good as any method.", leading.size())
               : fmt::format("Another method beats auto on {} of {} matrices.", beaten,
                             leading.size());
}

/// What follows the tally of times.
std::string energy_summary(const std::vector<Verdict>& verdicts) {
    const std::string energy = tally(verdicts, &Verdict::energy, "most frugal");
    if (energy.empty()) {
        return std::ranges::any_of(verdicts,
                                   [](const Verdict& one) { return one.energy.first != nullptr; })
                   ? "None is most frugal, as no workload has joules from two devices."
                   : "None is most frugal, as no joules were measured.";
    }
    const bool estimated = std::ranges::any_of(verdicts, [](const Verdict& verdict) {
        const Ranking& ranking = verdict.energy;
        return ranking.second != nullptr && (ranking.first->result->joules_estimated ||
                                             ranking.second->result->joules_estimated);
    });
    return (estimated ? "With estimated joules: " : "Energy: ") + energy;
}

void add_run_caveats(const Survey& survey, const Host& host, std::vector<std::string>& sentences) {
    if (!std::ranges::all_of(host.runs, &results::Run::complete)) {
        sentences.push_back(fmt::format(
            "The run on {} is incomplete: it was interrupted, or is still going.", host.name));
    }
    const std::string where = survey.hosts.size() > 1 ? " on " + host.name : "";
    if (std::ranges::any_of(host.runs, &results::Run::quick)) {
        sentences.push_back(
            fmt::format("The run{} was made with --quick: it has few repeats, and the studies' "
                        "small problems fit in caches and do not fill a GPU.",
                        where));
    }
    const auto add = [&](std::string_view lead, std::string_view note) {
        sentences.push_back(
            fmt::format("{}{}: {}{}", lead, where, note, note.ends_with('.') ? "" : "."));
    };
    for (const results::Run* run : host.runs) {
        for (const std::string& fault : run->device_faults) {
            add("Not measured", fault);
        }
        for (const std::string& note : run->left_out) {
            add("Left out", note);
        }
    }
}

}  // namespace

std::string headline(const std::vector<Verdict>& verdicts) {
    if (verdicts.empty()) {
        return "There are no results.";
    }
    if (std::ranges::all_of(verdicts,
                            [](const Verdict& one) { return one.time.first == nullptr; })) {
        return fmt::format("There is no verdict: {}.", why_no_verdict(verdicts));
    }
    const std::string time = tally(verdicts, &Verdict::time, "fastest");
    const std::string methods = method_summary(verdicts);
    if (time.empty()) {
        return methods.empty() ? "No workload has checked times from two devices, so none wins."
                               : methods;
    }
    return joined({time, energy_summary(verdicts), methods}, " ");
}

std::vector<std::string> caveats(const Survey& survey) {
    std::vector<std::string> sentences;
    for (const Host& host : survey.hosts) {
        add_run_caveats(survey, host, sentences);
    }
    std::map<Outcome, int> outcomes;
    bool emulated = false;
    bool estimated = false;
    bool on_card = false;
    bool near_idle = false;
    for (const Job& job : survey.jobs) {
        for (const Entry& entry : job.entries) {
            ++outcomes[entry.result->outcome];
            emulated = emulated || entry.emulated();
            estimated = estimated || (entry.joules() > 0 && entry.result->joules_estimated);
            on_card = on_card || (entry.joules() > 0 && results::is_card(entry.result->device));
            near_idle = near_idle || entry.is_near_idle();
        }
    }
    std::vector<std::string> flawed;
    for (const auto& [outcome, count] : outcomes) {
        if (outcome != Outcome::checked) {
            flawed.push_back(
                tools::format_count(count, std::string(to_string(outcome)) + " result"));
        }
    }
    if (!flawed.empty()) {
        sentences.push_back(fmt::format("Not counted: {}.", joined(flawed, ", ")));
    }
    if (emulated) {
        const auto alone = std::ranges::count_if(survey.groups, &Job::is_only_emulated);
        sentences.push_back(
            joined({"The FPGA emulator proves answers, not speed. Its times never count.",
                    alone > 0 ? fmt::format("So there is no verdict on {} that only it ran.",
                                            tools::format_count(alone, "problem"))
                              : ""},
                   " "));
    }
    if (on_card) {
        sentences.emplace_back("A card's joules leave out its host, which does part of the work.");
    }
    if (near_idle) {
        sentences.emplace_back(
            "“Near idle” marks a mean power within 10\u00A0% of the device's idle power: it mostly "
            "waited, and those joules say little of the work.");
    }
    if (estimated) {
        sentences.emplace_back("An estimate of joules is a given wattage times the seconds.");
    }
    return sentences;
}

}  // namespace wavelane::report

std::string wavelane::tools::verdict_text(std::span<const results::Run> runs) {
    using namespace report;
    const Survey survey(runs);
    const std::vector<Verdict> verdicts = verdicts_of(survey);
    std::string text;
    const auto add = [&text](std::string_view label, const std::vector<std::string>& parts) {
        text += fmt::format("  {:<13}{}\n", label, one_line(joined(parts, "; ")));
    };
    for (const Verdict& verdict : verdicts) {
        if (verdict.job->is_only_emulated()) {
            continue;
        }
        text += one_line(verdict.job->name()) + '\n';
        add("fastest", {verdict.time.outcome(), verdict.time.reason()});
        for (const MethodVerdict& method : verdict.methods) {
            add("method on", {method.text()});
        }
        if (verdict.energy.first != nullptr) {
            add("most frugal", {verdict.energy.outcome(), verdict.energy.reason()});
        }
        if (!verdict.not_counted.empty()) {
            add("not counted", verdict.not_counted);
        }
    }
    // Last, where a terminal leaves it in view.
    text += (text.empty() ? "" : "\n") + one_line(headline(verdicts)) + '\n';
    for (const std::string& caveat : caveats(survey)) {
        text += one_line(caveat) + '\n';
    }
    return text;
}
