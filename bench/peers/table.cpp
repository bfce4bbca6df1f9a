#include "table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "cases.hpp"

namespace wavelane::bench {
namespace {

using results::Result;

double time_ratio(const Result& above, const Result& below) {
    return above.timing->median / below.timing->median;
}

double figure_ratio(const Result& above, const Result& below, const std::string& name) {
    return above.figures.at(name) / below.figures.at(name);
}

/// The quickest of these peers. Null unless it and wavelane both gave a correct answer.
const Result* rival(const Trial& trial, std::initializer_list<std::string_view> peers) {
    const Result* quickest = nullptr;
    for (const std::string_view name : peers) {
        const Result* peer = trial.best(name);
        if (peer != nullptr && is_correct(*peer) &&
            (quickest == nullptr || time_ratio(*peer, *quickest) < 1)) {
            quickest = peer;
        }
    }
    const Result* ours = trial.best(wavelane_name);
    return ours != nullptr && is_correct(*ours) ? quickest : nullptr;
}

std::string result_row(std::string_view source, const Result& result) {
    std::string solver = result.settings.at("program");
    for (const auto& [key, value] : result.settings) {
        solver += key == "program" ? "" : fmt::format(" {}={}", key, value);
    }
    const auto& figures = result.figures;
    return fmt::format("{:<18} {:<38} {:>8.4f} {:>8.4f} {:>8.4f} {:>6} {:>9.1f} {:>9.1e}{}\n",
                       source, solver, figures.at("setup_seconds"), figures.at("solve_seconds"),
                       result.timing->median, figures.at("iterations"),
                       figures.at("memory_bytes") / 1e6, figures.at("residual"),
                       is_correct(result) ? "" : "  MISSES THE TOLERANCE");
}

std::string mean_speedup(std::string_view group, std::span<const std::string_view> cases,
                         const std::vector<Trial>& trials,
                         std::initializer_list<std::string_view> peers) {
    std::string against;
    int counted = 0;
    double product = 1;
    for (const std::string_view source : cases) {
        const auto trial = std::ranges::find(trials, source, &Trial::source);
        if (const Result* peer = trial == trials.end() ? nullptr : rival(*trial, peers)) {
            const std::string& name = peer->settings.at("program");
            against = ++counted == 1 || against == name ? name : "the better peer";
            product *= time_ratio(*peer, *trial->best(wavelane_name));
        }
    }
    return counted == 0
               ? ""
               : fmt::format(
                     "Speed-up over {} on {} of the {} {} problems: {:.2f} in geometric mean\n",
                     against, counted, cases.size(), group, std::pow(product, 1.0 / counted));
}

}  // namespace

std::string table_heading() {
    return fmt::format("{:<18} {:<38} {:>8} {:>8} {:>8} {:>6} {:>9} {:>9}\n", "problem", "solver",
                       "set-up s", "solve s", "total s", "iters", "peak MB", "residual");
}

std::string table_rows(const Trial& trial) {
    std::string rows;
    for (const char* program : {wavelane_name, hypre_name, amgcl_name}) {
        if (const Result* result = trial.best(program)) {
            rows += result_row(rows.empty() ? trial.source : "", *result);
        }
    }
    if (const Result* peer = rival(trial, {hypre_name, amgcl_name})) {
        const Result& ours = *trial.best(wavelane_name);
        rows += fmt::format("{:<18} speed-up over {:<6} {:>44.2f}", "",
                            peer->settings.at("program"), time_ratio(*peer, ours));
        if (const Result* hypre = trial.best(hypre_name)) {
            rows +=
                fmt::format(" {:>16.2f} of hypre's", figure_ratio(ours, *hypre, "memory_bytes"));
        }
        rows += '\n';
    }
    return rows;
}

std::string speedup_summary(const std::vector<Trial>& trials) {
    return mean_speedup("standard", standard_cases, trials, {hypre_name, amgcl_name}) +
           mean_speedup("large", gpu_cases, trials, {hypre_name}) +
           mean_speedup("unstructured", unstructured_cases, trials, {hypre_name});
}

std::string scaling_summary(const Trial& small, const Trial& large) {
    const Result& below = small.results.at(0);
    const Result& above = large.results.at(0);
    return fmt::format(
        "{:.2f} times the rows take {:.2f} times the time and {:.2f} times the memory\n",
        figure_ratio(above, below, "rows"), time_ratio(above, below),
        figure_ratio(above, below, "memory_bytes"));
}

}  // namespace wavelane::bench
