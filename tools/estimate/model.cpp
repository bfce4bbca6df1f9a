#include "estimate/model.hpp"

#include <fmt/format.h>

#include <algorithm>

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
    if (work.split && (work.split->area.luts > work.split->budget.luts ||
                       work.split->area.dsps > work.split->budget.dsps)) {
        return "these lanes are beyond the budget";
    }
    return work.obstacle;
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
        const double launches = kernel.calls * 1e-6 * board.launch_microseconds;
        TimeSum own;
        own.add(pipeline, memory, launches);
        estimate.kernel_times.push_back(own.total());
        all.add(work.split ? 0 : pipeline, work.split ? 0 : memory, launches);
        longest_pipeline = std::max(longest_pipeline, pipeline);
        shared_memory += memory;
    }
    all.add(work.split ? longest_pipeline : 0, work.split ? shared_memory : 0,
            work.waits * 1e-6 * board.wait_microseconds +
                work.copied_bytes / (1e9 * board.link_gigabytes_per_second));
    estimate.time = all.total();
    return estimate;
}

}  // namespace wavelane::tools
