#pragma once

// Notices a busy machine, from what Linux counts. The spread of the repeats does not show one: a
// steady rival slows all of them alike.

#include <deque>
#include <filesystem>
#include <set>
#include <string>

#include "wavelane/processes.hpp"

namespace wavelane::tools::studies {

/// Seconds, summed over cores or threads. A counter that the system lacks stays 0.
struct Load {
    int cores = 0;
    double wall = 0;
    double used = 0;       ///< By any process on those cores.
    double own = 0;        ///< By this program: its threads, its ranks and what started them.
    double stolen = 0;     ///< By the hypervisor, from cores that had work.
    double waited = 0;     ///< By this process' threads, in the run queue.
    double throttled = 0;  ///< By the control group's CPU quota.
};

/// The counters of the files under `root`, for those `cores` or, if that is empty, for all. It
/// leaves `wall` and `own` at 0.
Load read_load(const std::filesystem::path& root, const std::set<int>& cores);

/// What held the program back during a span with that load; empty if nothing did.
std::string why_busy(const Load& span);

/// Collective.
class LoadWatch {
public:
    explicit LoadWatch(Processes processes);

    /// Timing starts now.
    void mark();
    /// Since the last mark, or an earlier one if that span is too short for the system's ticks.
    std::string busy();

private:
    [[nodiscard]] Load read() const;

    Processes processes_;
    std::set<int> cores_;
    std::deque<Load> marks_;
};

}  // namespace wavelane::tools::studies
