#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "estimate/board.hpp"
#include "estimate/lanes.hpp"
#include "wavelane/device.hpp"

namespace wavelane::tools {

/// What is chosen when an image is built. A 0 stands for the default of wavelane's own build.
struct Design {
    bool has_engines = false;  ///< The RTL design, to which the rest does not apply.
    Launch launch = Launch::parallel_for;
    int lanes = 0;     ///< Of the main pipeline.
    int interval = 1;  ///< Cycles between that pipeline's turns.
    int chain = 0;     ///< Heat steps in a pass.

    [[nodiscard]] bool single_task() const { return launch == Launch::single_task; }
    [[nodiscard]] int lanes_or(int usual) const { return lanes > 0 ? lanes : usual; }
};

/// All launches of one kernel at one size.
struct KernelWork {
    std::string name;
    std::int64_t size = 0;
    double calls = 0;
    double cycles = 0;  ///< Those of an RTL engine include its waits for memory.
    double bytes = 0;
};

struct LaneSplit {
    ByKernel<int> lanes{};   ///< On one board.
    ByKernel<int> boards{};  ///< Zeros if every board holds all kernels.
};

/// What a workload asks of a board.
struct BoardWork {
    std::vector<KernelWork> kernels;
    double waits = 0;
    double copied_bytes = 0;    ///< Between host and board, while the kernels stand still.
    double resident_bytes = 0;  ///< In the board's memory.
    double vector_bytes = 0;    ///< Those that RTL engines keep in their four channels for vectors.
    int boards = 1;
    /// The kernels then run side by side, and these cycles come after them.
    std::optional<LaneSplit> split;
    double further_cycles = 0;
    /// Of the lanes of the fullest board, or else of a whole RTL image.
    std::optional<Area> area;
    Area budget;
    /// Why it cannot be built; all else is then empty.
    std::string obstacle;
    std::string remark;  ///< Where the work differs from the workload's description.
};

/// The least and the most that the SYCL model gave of the papers' figures.
struct PublishedMiss {
    double least;
    double most;
    const char* figures;
};

struct Workload {
    std::string name;
    std::string description;
    std::int64_t iterations = 0;  ///< Or steps, or stages.
    bool has_launch_forms = true;
    std::optional<PublishedMiss> miss;
    std::function<BoardWork(const Board&, const Design&)> work_on;
    std::vector<std::string> warnings;
};

/// `seconds` is the larger of the first two, for each kernel, plus the third.
struct EstimatedTime {
    double pipeline = 0;
    double memory = 0;
    double launches = 0;  ///< With the waits and the copies.
    double seconds = 0;
    const char* bound = "";  ///< Which of the three has the largest share of it.
};

struct Estimate {
    Board board;
    Design design;
    BoardWork work;
    EstimatedTime time;
    std::vector<EstimatedTime> kernel_times;

    [[nodiscard]] double joules() const { return time.seconds * board.watts * work.boards; }
    /// Of an RTL design.
    [[nodiscard]] double cycles() const { return time.pipeline * 1e6 * board.megahertz; }
    /// Why this cannot run as it stands; empty if it can.
    [[nodiscard]] std::string misfit() const;
};

/// What may be placed on a board.
Area usable_area(const Board& board);
/// No kernels yet, or the reason why the image for the solver and for heat does not suit the board.
BoardWork work_on_solver_image(const Board& board);

Estimate estimate_on(const Workload& workload, const Board& board, const Design& design);

}  // namespace wavelane::tools
