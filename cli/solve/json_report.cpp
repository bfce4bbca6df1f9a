#include <algorithm>

#include "solve/reports.hpp"
#include "support/json_output.hpp"

namespace wavelane::cli {
namespace {

Json column_json(const SolveReport& report) {
    return {{"status", to_string(report.status)}, {"iterations", report.iterations},
            {"residual", report.residual},        {"error_estimate", report.error_estimate},
            {"diagnosis", report.diagnosis},      {"note", report.note},
            {"history", report.history}};
}

}  // namespace

std::string json_report(const FinishedSolve& solve) {
    const auto& [flags, system, device, outcome] = solve;
    Json json = common_json(flags.common, device);
    json["seconds"].update({{"read", system.read_seconds},
                            {"upload", outcome.seconds.upload},
                            {"setup", outcome.seconds.setup},
                            {"solve", outcome.seconds.solve}});
    json.update({{"source", flags.source},
                 {"rows", system.size.rows},
                 {"nonzeros", system.size.nonzeros},
                 {"symmetric", outcome.setup.symmetric},
                 {"complex", system.is_complex},
                 {"transposed", system.options.transpose},
                 {"rhs", system.rhs_origin},
                 {"tolerance", system.options.tolerance},
                 {"solver", to_string(outcome.setup.method)},
                 {"preconditioner", to_string(outcome.setup.preconditioner)},
                 {"precision", to_string(outcome.setup.precision)},
                 {"specification", outcome.setup.specification},
                 {"structure", outcome.setup.structure},
                 {"fields", outcome.setup.fields},
                 {"reason", outcome.setup.reason},
                 {"fallbacks", outcome.fallbacks()},
                 {"warnings", outcome.warnings},
                 {"levels", Json::array()}});
    for (const LevelReport& level : outcome.setup.levels) {
        json["levels"].push_back({{"rows", level.rows},
                                  {"nonzeros", level.nonzeros},
                                  {"bytes", level.bytes},
                                  {"ranks", level.ranks}});
    }
    if (!outcome.setup.levels.empty()) {
        json["operator_complexity"] = outcome.operator_complexity();
        json["grid_complexity"] = outcome.grid_complexity();
    }
    json.update(column_json(outcome.worst()));
    for (const SolveReport& column : outcome.columns) {
        json["error_estimate"] =
            std::max(json["error_estimate"].get<double>(), column.error_estimate);
        json["columns"].push_back(column_json(column));
    }
    add_energy(json, outcome.energy);
    return json_text(json);
}

}  // namespace wavelane::cli
