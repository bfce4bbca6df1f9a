#include "report/opening.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "report/words.hpp"

namespace wavelane::report {
namespace {

/// A study's workload that is a whole job. Its other workloads are single kernels.
struct Kind {
    std::string_view study;
    std::string_view workload;
    std::string_view title;
};

constexpr std::array kinds{Kind{"multigrid", "solve", "Sparse solve"}, Kind{"hpcg", "hpcg", "HPCG"},
                           Kind{"heat", "heat", "Heat"}, Kind{"amr", "amr", "Adaptive mesh"},
                           Kind{"electrode", "electrode", "Electrodes"}};

const Kind* kind_of(const Job& job) {
    const auto* kind = std::ranges::find(kinds, job.first().study, &Kind::study);
    return kind == kinds.end() ? nullptr : kind;
}

bool is_whole(const Job& job) {
    const Result& first = job.first();
    if (const Kind* kind = kind_of(job)) {
        return (first.workload == kind->workload || first.workload == first.study) &&
               !job.grid.starts_with("unstructured");
    }
    return first.study != "ceilings" && first.study != "vectors" && first.study != "profile";
}

/// The case that most products finished. A study runs its usual settings first, so ties go to them.
std::string common_algorithm(const Job& job) {
    std::map<std::string, std::set<std::string>> finishers;
    for (const Entry& entry : job.entries) {
        if (entry.counts() || entry.projects()) {
            finishers[entry.algorithm].insert(entry.product);
        }
    }
    const auto count = [&](const Entry& entry) { return finishers[entry.algorithm].size(); };
    return std::ranges::max_element(job.entries, {}, count)->algorithm;
}

/// The least stands for its product: one that counts, then the best founded, then the fastest.
auto precedence(const Entry& entry) {
    return std::tuple{entry.is_broken(),
                      !entry.counts(),
                      entry.result->is_partial(),
                      !entry.result->simulation,
                      entry.setting("launch") != "rtl",
                      amount_of(entry, Measure::seconds)};
}

Job one_case_of(const Job& job) {
    const std::string algorithm = common_algorithm(job);
    Job chosen;
    for (const Entry& entry : job.entries) {
        if (entry.algorithm != algorithm || entry.emulated()) {
            continue;
        }
        const auto own = std::ranges::find(chosen.entries, entry.product, &Entry::product);
        if (own == chosen.entries.end()) {
            chosen.entries.push_back(entry);
        } else if (precedence(entry) < precedence(*own)) {
            *own = entry;
        }
    }
    return chosen;
}

std::string title_of(const Job& job) {
    const Kind* kind = kind_of(job);
    const std::string title = kind != nullptr                 ? std::string(kind->title)
                              : job.first().study == "matrix" ? "Your matrix"
                                                              : job.title();
    const Entry& first = job.entries.front();
    return joined({title, first.setting("program").empty() ? first.setting("method") : ""}, ", ");
}

/// For each workload, and each source of times or winner, the place of the job that stands for it.
std::set<std::size_t> representatives(const std::vector<Job>& jobs) {
    using Claim = std::tuple<std::ptrdiff_t, double, std::size_t>;
    std::map<std::pair<std::string, std::string>, Claim> best;
    for (std::size_t place = 0; place < jobs.size(); ++place) {
        const std::ptrdiff_t devices = std::ranges::count_if(jobs[place].entries, &Entry::counts);
        for (const Entry& entry : jobs[place].entries) {
            // A time that lacks some kernels earns a row only with a measured one beside it.
            const bool says_little = entry.result->is_partial() && devices == 0;
            const std::string_view source = says_little ? "measured" : source_of(*entry.result);
            Claim& claim = best[{title_of(jobs[place]), std::string(source)}];
            claim = std::max(claim, {devices, amount_of(entry, Measure::seconds), place});
        }
        // The table must not hide that another device wins at another size.
        if (devices > 1) {
            const Entry& fastest = *std::ranges::min_element(jobs[place].entries, {}, precedence);
            Claim& claim = best[{title_of(jobs[place]), "won by " + fastest.product}];
            claim = std::max(claim, {devices, fastest.seconds(), place});
        }
    }
    std::set<std::size_t> places;
    for (const auto& [key, claim] : best) {
        places.insert(std::get<2>(claim));
    }
    return places;
}

}  // namespace

const Entry* Row::entry_of(const std::string& product) const {
    const auto found = std::ranges::find(job.entries, product, &Entry::product);
    return found == job.entries.end() ? nullptr : &*found;
}

bool Row::lacks_setup() const {
    constexpr double nearly_all = 0.8;
    return std::ranges::any_of(job.entries, &Entry::projects) &&
           std::ranges::any_of(job.entries, [](const Entry& entry) {
               return entry.counts() && solve_share(entry) < nearly_all;
           });
}

double solve_share(const Entry& entry) {
    const double solve = entry.figure("solve_seconds");
    return solve > 0 ? std::min(solve / entry.seconds(), 1.0) : 1;
}

std::deque<Row> opening_rows(const Survey& survey) {
    std::vector<Job> jobs;
    for (const Job& job : survey.jobs) {
        if (Job chosen = is_whole(job) ? one_case_of(job) : Job(); !chosen.entries.empty()) {
            jobs.push_back(std::move(chosen));
        }
    }
    const std::set<std::size_t> places = representatives(jobs);
    std::deque<Row> rows;
    // The user's own problems come first.
    for (const bool own : {true, false}) {
        for (std::size_t place = 0; place < jobs.size(); ++place) {
            const Job& job = jobs[place];
            if (own ? kind_of(job) == nullptr : kind_of(job) != nullptr && places.contains(place)) {
                Row& row = rows.emplace_back(Row{title_of(job), job});
                row.time = rank(row.job, Measure::seconds);
                row.energy = rank(row.job, Measure::joules);
            }
        }
    }
    return rows;
}

}  // namespace wavelane::report
