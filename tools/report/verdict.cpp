#include "report/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "report/words.hpp"

namespace wavelane::report {
namespace {

constexpr double least_time_lead = 1.02;
/// Sensors are good to about a tenth.
constexpr double least_energy_lead = 1.1;

/// Measured joules have no spread. An estimate has that of its time.
bool varies_with_time(const Entry& entry, Measure measure) {
    return measure == Measure::seconds || entry.result->joules_estimated;
}

/// The amount at the entry's fastest or slowest repeat.
double amount_at(const Entry& entry, Measure measure, double results::Timing::*repeat) {
    const double seconds = *entry.result->timing.*repeat;
    if (measure == Measure::seconds) {
        return seconds;
    }
    return entry.joules() * (varies_with_time(entry, measure) ? seconds / entry.seconds() : 1);
}

bool is_narrow(const Ranking& ranking) {
    return ranking.factor() <
           (ranking.measure == Measure::seconds ? least_time_lead : least_energy_lead);
}

/// A busy machine may have slowed it by any factor. A winner that was slowed still wins.
bool was_held_back(const Ranking& ranking) {
    return !ranking.second->result->busy.empty();
}

Lead lead_of(const Ranking& ranking) {
    if (ranking.second == nullptr) {
        return ranking.first == nullptr ? Lead::none : Lead::alone;
    }
    const Measure measure = ranking.measure;
    if (is_narrow(ranking) || was_held_back(ranking) ||
        amount_at(*ranking.first, measure, &results::Timing::most) >=
            amount_at(*ranking.second, measure, &results::Timing::least)) {
        return Lead::close;
    }
    const auto lacks_spread = [measure](const Entry* entry) {
        return varies_with_time(*entry, measure) && entry->result->timing->repeats < 2;
    };
    return lacks_spread(ranking.first) || lacks_spread(ranking.second) ? Lead::untested
                                                                       : Lead::clear;
}

/// `own` are the entries of the contender that ran `automatic`.
MethodVerdict judge_methods(const Entry& automatic, std::span<const Entry> own) {
    const auto beats = [](const Entry& one, const Entry& other) {
        return lead_of({.measure = Measure::seconds, .first = &one, .second = &other}) !=
               Lead::close;
    };
    // The method that auto took differs from it only by noise, so a rival must beat both.
    const auto twin = std::ranges::find_if(own, [&automatic](const Entry& entry) {
        return entry.counts() && entry.setting("method") == automatic.result->chosen;
    });
    MethodVerdict verdict{&automatic};
    for (const Entry& rival : own) {
        const std::string method = rival.setting("method");
        if (!rival.counts() || method.empty() || method == "auto") {
            continue;
        }
        verdict.has_rivals = true;
        const bool wins = !automatic.counts() ||
                          (beats(rival, automatic) && (twin == own.end() || beats(rival, *twin)));
        if (wins && (verdict.better == nullptr || rival.seconds() < verdict.better->seconds())) {
            verdict.better = &rival;
        }
    }
    return verdict;
}

std::vector<MethodVerdict> methods_of(const Job& job) {
    std::vector<MethodVerdict> verdicts;
    for (auto start = job.entries.begin(); start != job.entries.end();) {
        const auto is_other = [&start](const Entry& entry) {
            return entry.contender != start->contender;
        };
        const std::span own(start, std::find_if(start, job.entries.end(), is_other));
        const auto automatic = std::ranges::find_if(
            own, [](const Entry& entry) { return entry.setting("method") == "auto"; });
        if (job.first().study == "matrix" && automatic != own.end() &&
            std::ranges::any_of(own, &Entry::counts)) {
            verdicts.push_back(judge_methods(*automatic, own));
        }
        start += std::ssize(own);
    }
    return verdicts;
}

/// The contenders that ran each case. One that failed at it ran it too.
std::map<std::string, std::set<std::string>> runners_of(const Job& job) {
    std::map<std::string, std::set<std::string>> runners;
    for (const Entry& entry : job.entries) {
        if (source_of(*entry.result) == "measured") {
            runners[entry.algorithm].insert(entry.contender);
        }
    }
    return runners;
}

template <class Admit>
const Entry* least_of(const Job& job, Measure measure, const Admit& admit) {
    const Entry* least = nullptr;
    for (const Entry& entry : job.entries) {
        if (entry.counts() && amount_of(entry, measure) > 0 && admit(entry) &&
            (least == nullptr || amount_of(entry, measure) < amount_of(*least, measure))) {
            least = &entry;
        }
    }
    return least;
}

std::vector<std::string> left_out(const Job& job, const Ranking& time) {
    std::set<std::string> names;
    for (const Entry& entry : job.entries) {
        const bool stands_apart =
            time.lead == Lead::alone && entry.counts() && entry.contender != time.first->contender;
        const std::string flaw = stands_apart ? "another case" : entry.flaw();
        if (!flaw.empty() &&
            (time.lead == Lead::none || (flaw != "emulator" && !entry.projects()))) {
            names.insert(
                fmt::format("{} ({})", joined({entry.contender, entry.variant}, ", "), flaw));
        }
    }
    return {names.begin(), names.end()};
}

std::string joules_mark(const Entry& entry) {
    if (entry.result->joules_estimated) {
        return " (estimate)";
    }
    return entry.is_near_idle() ? " (near idle)" : "";
}

std::string standing(const Entry& entry, Measure measure) {
    return entry.contender + ", " + amount_text(entry, measure);
}

std::string closeness(const Ranking& ranking) {
    const std::string first = standing(*ranking.first, ranking.measure);
    const std::string second = standing(*ranking.second, ranking.measure);
    if (ranking.factor() == 1) {
        return fmt::format("{}, is level with {}", first, second);
    }
    if (was_held_back(ranking)) {
        return fmt::format("{}, is ahead of {}, which ran on a busy machine", first, second);
    }
    return fmt::format(
        "{}, is ahead of {}, but {}", first, second,
        is_narrow(ranking) ? "by only " + percent(ranking.factor() - 1) : "their spreads overlap");
}

}  // namespace

double amount_of(const Entry& entry, Measure measure) {
    if (measure == Measure::joules) {
        return entry.joules();
    }
    return entry.result->timing ? entry.seconds() : 0;
}

std::string amount_text(const Entry& entry, Measure measure) {
    return (entry.result->is_partial() ? "over " : "") +
           (measure == Measure::seconds ? quantity(entry.seconds(), "s")
                                        : quantity(entry.joules(), "J") + joules_mark(entry));
}

Ranking rank(const Job& job, Measure measure) {
    auto runners = runners_of(job);
    Ranking ranking{measure};
    ranking.first = least_of(
        job, measure, [&](const Entry& entry) { return runners[entry.algorithm].size() > 1; });
    if (const Entry* first = ranking.first) {
        ranking.second = least_of(job, measure, [&](const Entry& entry) {
            return entry.contender != first->contender &&
                   runners[entry.algorithm].contains(first->contender) &&
                   runners[first->algorithm].contains(entry.contender);
        });
    }
    if (ranking.second == nullptr) {
        ranking.first = least_of(job, measure, [](const Entry& /*entry*/) { return true; });
    }
    std::map<std::string, bool> has_measure;
    for (const Entry& entry : job.entries) {
        if (entry.counts()) {
            has_measure[entry.contender] |= amount_of(entry, measure) > 0;
        }
    }
    for (const auto& [contender, has] : has_measure) {
        if (!has) {
            ranking.unmeasured.push_back(contender);
        }
    }
    ranking.lead = lead_of(ranking);
    return ranking;
}

std::string_view to_string(Lead lead) {
    constexpr std::array words{"none", "alone", "close", "untested", "clear"};
    return words.at(static_cast<std::size_t>(lead));
}

double Ranking::factor() const {
    return amount_of(*second, measure) / amount_of(*first, measure);
}

std::string Ranking::outcome() const {
    if (lead == Lead::none) {
        return unmeasured.empty() ? "no verdict" : "not measured";
    }
    if (lead == Lead::close) {
        return "no clear winner";
    }
    return (lead == Lead::alone ? "only " : "") + standing(*first, measure);
}

std::string Ranking::reason() const {
    if (first == nullptr) {
        return "";
    }
    std::vector<std::string> parts;
    if (second != nullptr) {
        const std::string other =
            second->contender + (measure == Measure::joules ? joules_mark(*second) : "");
        if (lead == Lead::close) {
            parts.push_back(closeness(*this));
        } else if (measure == Measure::seconds) {
            parts.push_back(fmt::format("{} as fast as {}", times(factor()), other));
        } else {
            parts.push_back(fmt::format("{} takes {} the energy", other, times(factor())));
        }
    }
    parts.emplace_back(lead == Lead::untested ? "no spread recorded" : "");
    parts.push_back(first->variant.empty() || lead == Lead::close ||
                            (lead == Lead::alone && measure == Measure::joules)
                        ? ""
                        : "best with " + first->variant);
    if (!unmeasured.empty()) {
        parts.push_back(unmeasured.size() == 1
                            ? "no joules for " + unmeasured.front()
                            : fmt::format("no joules for {} others", unmeasured.size()));
    }
    return joined(parts, "; ");
}

std::string MethodVerdict::text() const {
    const std::string& chosen = automatic->result->chosen;
    const std::string usual = chosen.empty() ? "auto" : fmt::format("auto ({})", chosen);
    const std::string start = automatic->contender + ": ";
    if (better == nullptr) {
        if (has_rivals && !automatic->result->busy.empty()) {
            return start + usual + " was timed on a busy machine, so no method wins";
        }
        return start + usual + (has_rivals ? " is as good as any" : " alone found an answer");
    }
    if (!automatic->counts()) {
        return fmt::format("{}{}; {} does not count ({})", start, better->setting("method"), usual,
                           automatic->flaw());
    }
    const Ranking race{.measure = Measure::seconds, .first = better, .second = automatic};
    return fmt::format("{}{}, {} as fast as {}{}", start, better->setting("method"),
                       times(race.factor()), usual,
                       lead_of(race) == Lead::untested ? "; no spread recorded" : "");
}

std::vector<Verdict> verdicts_of(const Survey& survey) {
    std::vector<Verdict> verdicts;
    for (const Job& job : survey.jobs) {
        if (job.first().study == "ceilings") {
            continue;
        }
        const Ranking time = rank(job, Measure::seconds);
        verdicts.push_back(
            {&job, time, rank(job, Measure::joules), left_out(job, time), methods_of(job)});
    }
    return verdicts;
}

}  // namespace wavelane::report
