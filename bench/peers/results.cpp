#include "results.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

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

std::string run_row(std::string_view source, std::string_view solver, const Run& run) {
    const Measurement& measured = run.measured;
    return fmt::format("{:<18} {:<20} {:>8.4f} {:>8.4f} {:>8.4f} {:>6} {:>9.1f} {:>9.1e}{}\n",
                       source, fmt::format("{}, {}", solver, run.setting), measured.setup_seconds,
                       measured.solve_seconds, measured.total_seconds(), measured.iterations,
                       static_cast<double>(measured.memory_bytes()) / 1e6, run.residual,
                       run.correct() ? "" : "  MISSES THE TOLERANCE");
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
    if (trial.wavelane) {
        rows += run_row(trial.source, "wavelane", *trial.wavelane);
    }
    if (trial.hypre) {
        rows += run_row(rows.empty() ? trial.source : "", "hypre", *trial.hypre);
    }
    if (trial.wavelane && trial.hypre) {
        const Ratios ratios(*trial.wavelane, *trial.hypre);
        rows += fmt::format("{:<18} {:<20} {:>26.2f} {:>16.2f}\n", "", "wavelane / hypre",
                            ratios.time, ratios.memory);
    }
    return rows;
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
    if (scaling) {
        const Ratios ratios(scaling->large.wavelane.value(), scaling->small.wavelane.value());
        json["scaling"] = {{"small", trial_json(scaling->small)},
                           {"large", trial_json(scaling->large)},
                           {"ratios", ratios.json()}};
    }
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace wavelane::bench
