#include "estimate/reports.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text_output.hpp"

namespace wavelane::tools {
namespace {

std::string split_words(const LaneSplit& split) {
    const bool by_board = std::ranges::max(split.boards) > 0;
    return fmt::format("{}{} takes {:.0f} of {:.0f} LUTs and {:g} of {:.0f} DSPs",
                       by_board ? fmt::format("boards {}; ", fmt::join(split.boards, ",")) : "",
                       by_board ? "the fullest" : "it", split.area.luts, split.budget.luts,
                       split.area.dsps, split.budget.dsps);
}

Json time_json(const EstimatedTime& time) {
    return {{"seconds", time.seconds},
            {"bound", time.bound},
            {"pipeline_seconds", time.pipeline},
            {"memory_seconds", time.memory},
            {"launch_seconds", time.launches}};
}

}  // namespace

std::string estimate_text(const Workload& workload, const std::vector<Estimate>& estimates,
                          bool by_kernel) {
    std::size_t width = by_kernel ? 30 : 12;
    for (const Estimate& estimate : estimates) {
        width = std::max(width, estimate.board.name.size());
    }
    const auto row = [width](const auto& name, const auto&... cells) {
        return fmt::format("{:<{}}", name, width) +
               fmt::format("  {:<12} {:>9} {:>9}  {:<8} {:>9} {:>9} {:>9}\n", cells...);
    };
    const auto time_row = [&](const std::string& name, const std::string& form,
                              const EstimatedTime& time, const std::string& energy) {
        return row(name, form, format_seconds(time.seconds), energy, time.bound,
                   format_seconds(time.pipeline), format_seconds(time.memory),
                   format_seconds(time.launches));
    };
    std::string text = labelled_line("Estimate", workload.name + ", " + workload.description);
    text += row("board", workload.has_launch_forms ? "launch" : "lanes", "time", "energy", "bound",
                "pipeline", "memory", "launches");
    for (const Estimate& estimate : estimates) {
        const BoardWork& work = estimate.work;
        text += !work.obstacle.empty()
                    ? estimate.board.name + "\n"
                    : time_row(estimate.board.name,
                               work.split ? fmt::format("{}", fmt::join(work.split->lanes, ","))
                                          : std::string(to_string(estimate.design.launch)),
                               estimate.time, format_joules(estimate.joules()));
        if (work.split) {
            text += fmt::format("  {}\n", split_words(*work.split));
        }
        if (const std::string misfit = estimate.misfit(); !misfit.empty()) {
            text += fmt::format("  does not fit: {}\n", misfit);
        }
        for (std::size_t place = 0; by_kernel && place < work.kernels.size(); ++place) {
            const KernelWork& kernel = work.kernels[place];
            text +=
                time_row(fmt::format("  {} {}", kernel.name, kernel.size),
                         fmt::format("x {:.0f}", kernel.calls), estimate.kernel_times[place], "");
        }
    }
    return text;
}

Json estimate_json(const Workload& workload, const Estimate& estimate) {
    const BoardWork& work = estimate.work;
    const std::string misfit = estimate.misfit();
    Json json{
        {"workload", workload.name},
        {"case", workload.description},
        {"board", estimate.board.name},
        {"launch", workload.has_launch_forms ? Json(to_string(estimate.design.launch)) : Json()},
        {"iterations", workload.iterations},
        {"misfit", misfit.empty() ? Json() : Json(misfit)},
        {"boards", work.boards},
        {"watts", estimate.board.watts},
        {"joules", estimate.joules()}};
    json.update(time_json(estimate.time));
    if (!work.obstacle.empty()) {
        for (const char* key : {"joules", "seconds", "bound", "pipeline_seconds", "memory_seconds",
                                "launch_seconds"}) {
            json[key] = nullptr;
        }
    }
    if (const auto& split = work.split) {
        json["lanes"] = split->lanes;
        json["kernel_boards"] = std::ranges::max(split->boards) > 0 ? Json(split->boards) : Json();
        json["area"] = {{"luts", split->area.luts}, {"dsps", split->area.dsps}};
        json["budget"] = {{"luts", split->budget.luts}, {"dsps", split->budget.dsps}};
    }
    json["kernels"] = Json::array();
    for (std::size_t place = 0; place < work.kernels.size(); ++place) {
        const KernelWork& kernel = work.kernels[place];
        Json entry{{"name", kernel.name}, {"size", kernel.size}, {"calls", kernel.calls}};
        entry.update(time_json(estimate.kernel_times[place]));
        json["kernels"].push_back(entry);
    }
    return json;
}

std::string boards_text(const std::vector<Board>& boards) {
    constexpr std::string_view row = "{:<12} {:>5} {:>6} {:>4} {:>5} {:>9} {:>6}  {}\n";
    std::string text = fmt::format(row, "board", "MHz", "GB/s", "GB", "W", "LUTs", "DSPs", "card");
    for (const Board& board : boards) {
        text += fmt::format(row, board.name, board.megahertz, board.memory_gigabytes_per_second,
                            board.memory_gigabytes, board.watts, board.luts, board.dsps,
                            board.description);
    }
    return text;
}

}  // namespace wavelane::tools
