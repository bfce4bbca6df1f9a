#include "results/estimates.hpp"

#include <set>

namespace wavelane::results {
namespace {

/// Without `job`, an estimate stands under its own words, and lines up with no case of `bench`.
Result label_of_estimate(const Object& entry) {
    const Object job = entry.object("job");
    const std::string workload = job.text_or("workload", entry.text("workload"));
    Result label{.study = job.text_or("study", workload),
                 .workload = workload,
                 .problem = job.text_or("problem", entry.text("case")),
                 .settings = job.object("settings").named_texts(),
                 .estimated = true};
    if (entry.has("launch")) {
        label.settings["launch"] = entry.text("launch");
    }
    return label;
}

DeviceRecord board_of_estimate(const Object& entry) {
    const std::string id = entry.text("board");
    const std::string name = entry.text_or("board_name", id);
    const int boards = entry.has("boards") ? entry.count("boards", 0) : 1;
    return boards > 1 ? DeviceRecord{fmt::format("{}x{}", boards, id),
                                     fmt::format("{} × {}", boards, name)}
                      : DeviceRecord{id, name};
}

}  // namespace

Run read_estimates(const Object& file, const std::string& file_name) {
    Run run{
        .version = file.text_or("version", ""), .machine = {.name = file_name}, .complete = true};
    std::set<std::string> known;
    for (const Object& entry : file.objects("estimates")) {
        Result result = label_of_estimate(entry);
        const DeviceRecord board = board_of_estimate(entry);
        if (entry.has("misfit")) {
            run.left_out.push_back(fmt::format("{}, {}, does not fit {}: {}", result.study,
                                               case_name(result), board.name,
                                               entry.text("misfit")));
            continue;
        }
        if (known.insert(board.id).second) {
            run.machine.devices.push_back(board);
        }
        const double seconds = entry.amount("seconds");
        result.device = board.id;
        result.timing = Timing{seconds, seconds, 0, seconds, seconds, 0};
        result.joules = entry.amount_if_given("joules");
        result.joules_estimated = true;
        run.results.push_back(std::move(result));
    }
    return run;
}

}  // namespace wavelane::results
