#include "results.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "speedup.hpp"
#include "wavelane/version.hpp"

namespace wavelane::bench {
namespace {

using Json = nlohmann::ordered_json;

struct Ratios {
    double time;
    double memory;

    Ratios(const Run& run, const Run& base)
        : time(run.measured.total_seconds() / base.measured.total_seconds()),
          memory(static_cast<double>(run.measured.memory_bytes()) /
                 static_cast<double>(base.measured.memory_bytes())) {}

    [[nodiscard]] Json json() const { return {{"time", time}, {"memory", memory}}; }
};

std::string run_row(std::string_view source, const Run& run) {
    const Measurement& measured = run.measured;
    return fmt::format("{:<18} {:<20} {:>8.4f} {:>8.4f} {:>8.4f} {:>6} {:>9.1f} {:>9.1e}{}\n",
                       source, fmt::format("{}, {}", run.solver, run.setting),
                       measured.setup_seconds, measured.solve_seconds, measured.total_seconds(),
                       measured.iterations, static_cast<double>(measured.memory_bytes()) / 1e6,
                       run.residual, run.correct() ? "" : "  MISSES THE TOLERANCE");
}

Json run_json(const Run& run) {
    const Measurement& measured = run.measured;
    return {{"setting", run.setting},
            {"seconds", {{"setup", measured.setup_seconds}, {"solve", measured.solve_seconds}}},
            {"iterations", measured.iterations},
            {"idle_bytes", measured.idle_bytes},
            {"peak_bytes", measured.peak_bytes},
            {"residual", run.residual},
            {"checked", run.correct()}};
}

Json trial_json(const Trial& trial) {
    Json json{{"case", trial.source}, {"rows", trial.rows}, {"nonzeros", trial.nonzeros}};
    if (trial.wavelane) {
        json["wavelane"] = run_json(*trial.wavelane);
    }
    if (trial.hypre) {
        json["hypre"] = run_json(*trial.hypre);
    }
    if (trial.amgcl) {
        json["amgcl"] = run_json(*trial.amgcl);
    }
    const Run* peer = better_peer(trial);
    if (const std::optional<double> factor = speedup(trial, peer)) {
        json["speedup"] = {{"against", peer->solver}, {"factor", *factor}};
    }
    if (trial.wavelane && trial.hypre) {
        json["ratios"] = Ratios(*trial.wavelane, *trial.hypre).json();
    }
    return json;
}

}  // namespace

std::string table_heading() {
    return fmt::format("{:<18} {:<20} {:>8} {:>8} {:>8} {:>6} {:>9} {:>9}\n", "problem", "solver",
                       "set-up s", "solve s", "total s", "iters", "peak MB", "residual");
}

std::string table_rows(const Trial& trial) {
    std::string rows;
    for (const Run* run : trial.runs()) {
        rows += run_row(rows.empty() ? trial.source : "", *run);
    }
    const Run* peer = better_peer(trial);
    if (const std::optional<double> factor = speedup(trial, peer)) {
        rows += fmt::format("{:<18} speed-up over {:<6} {:>26.2f}", "", peer->solver, *factor);
        if (trial.wavelane && trial.hypre) {
            rows +=
                fmt::format(" {:>16.2f} of hypre's", Ratios(*trial.wavelane, *trial.hypre).memory);
        }
        rows += '\n';
    }
    return rows;
}

std::string speedup_summary(const std::vector<Trial>& trials) {
    std::string lines;
    for (const MeanSpeedup& mean : mean_speedups(trials)) {
        lines +=
            fmt::format("Speed-up over {} on {} of the {} {} problems: {:.2f} in geometric mean\n",
                        mean.against, mean.counted, mean.group_size, mean.group, mean.factor);
    }
    return lines;
}

std::string scaling_summary(const Scaling& scaling) {
    const Ratios ratios(scaling.large.wavelane.value(), scaling.small.wavelane.value());
    return fmt::format(
        "{:.2f} times the rows take {:.2f} times the time and {:.2f} times the memory\n",
        static_cast<double>(scaling.large.rows) / scaling.small.rows, ratios.time, ratios.memory);
}

std::string results_json(const std::vector<Trial>& trials, const std::optional<Scaling>& scaling) {
    Json json{{"version", version()},
              {"cores", cores},
              {"tolerance", tolerance},
              {"cases", Json::array()}};
    for (const Trial& trial : trials) {
        json["cases"].push_back(trial_json(trial));
    }
    for (const MeanSpeedup& mean : mean_speedups(trials)) {
        json["mean_speedups"][std::string(mean.group)] = {
            {"against", mean.against}, {"cases", mean.counted}, {"factor", mean.factor}};
    }
    if (scaling) {
        const Ratios ratios(scaling->large.wavelane.value(), scaling->small.wavelane.value());
        json["scaling"] = {{"small", trial_json(scaling->small)},
                           {"large", trial_json(scaling->large)},
                           {"ratios", ratios.json()}};
    }
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace wavelane::bench
