#include "estimate/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "estimate/engine_area.hpp"

namespace wavelane::tools {
namespace {

/// Adds up times, and keeps apart what the pipeline and what the memory has set.
class TimeSum {
public:
    void add(double pipeline, double memory, double launches) {
        time_.pipeline += pipeline;
        time_.memory += memory;
        time_.launches += launches;
        (pipeline >= memory ? set_by_pipeline_ : set_by_memory_) += std::max(pipeline, memory);
    }

    EstimatedTime total() {
        time_.seconds = set_by_pipeline_ + set_by_memory_ + time_.launches;
        time_.bound = set_by_pipeline_ >= set_by_memory_ ? "pipeline" : "memory";
        if (time_.launches > std::max(set_by_pipeline_, set_by_memory_)) {
            time_.bound = "launches";
        }
        return time_;
    }

private:
    EstimatedTime time_;
    double set_by_pipeline_ = 0;
    double set_by_memory_ = 0;
};

}  // namespace

std::string Estimate::misfit() const {
    if (work.resident_bytes > 1e9 * board.memory_gigabytes) {
        return fmt::format("it needs {:.1f} GB, and the board has {:g}", work.resident_bytes / 1e9,
                           board.memory_gigabytes);
    }
    constexpr int vector_channels = 4;
    if (const double room = 1e6 * vector_channels * board.channel_megabytes;
        design.has_engines && work.vector_bytes > room) {
        return fmt::format("its vectors need {:.2f} GB, and the engines reach {:.2f}",
                           work.vector_bytes / 1e9, room / 1e9);
    }
    if (work.area && (work.area->luts > work.budget.luts || work.area->dsps > work.budget.dsps)) {
        return work.split ? "these lanes are beyond the budget" : "its image is beyond the budget";
    }
    return work.obstacle;
}

Area usable_area(const Board& board) {
    const double usable = board.usable_percent / 100;
    return {std::floor(usable * board.luts), std::floor(usable * board.dsps)};
}

BoardWork work_on_solver_image(const Board& board) {
    constexpr int ports = 20;
    const double channels =
        std::floor(board.memory_gigabytes_per_second / board.channel_gigabytes_per_second);
    if (channels < ports) {
        return {.obstacle = fmt::format("its image needs {} memory channels, and the board has {}; "
                                        "--launch estimates a SYCL design",
                                        ports, channels)};
    }
    return {.area = solver_image_area(), .budget = usable_area(board)};
}

Estimate estimate_on(const Workload& workload, const Board& board, const Design& design) {
    Estimate estimate{board, design, workload.work_on(board, design)};
    const BoardWork& work = estimate.work;
    TimeSum all;
    double longest_pipeline = 0;
    double shared_memory = 0;
    for (const KernelWork& kernel : work.kernels) {
        const double pipeline = kernel.cycles / (1e6 * board.megahertz);
        const double memory = kernel.bytes / (1e9 * board.memory_gigabytes_per_second);
        // The engines' sequencer launches their kernels.
        const double launches =
            design.has_engines ? 0 : kernel.calls * 1e-6 * board.launch_microseconds;
        TimeSum own;
        own.add(pipeline, memory, launches);
        estimate.kernel_times.push_back(own.total());
        all.add(work.split ? 0 : pipeline, work.split ? 0 : memory, launches);
        longest_pipeline = std::max(longest_pipeline, pipeline);
        shared_memory += memory;
    }
    longest_pipeline += work.further_cycles / (1e6 * board.megahertz);
    all.add(work.split ? longest_pipeline : 0, work.split ? shared_memory : 0,
            work.waits * 1e-6 * board.wait_microseconds +
                work.copied_bytes / (1e9 * board.link_gigabytes_per_second));
    estimate.time = all.total();
    estimate.time.bound = design.has_engines ? "engines" : estimate.time.bound;
    return estimate;
}

}  // namespace wavelane::tools
