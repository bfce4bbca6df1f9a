#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "results/results.hpp"

namespace wavelane::report {

using results::Outcome;
using results::Result;

/// Less than this, in seconds or joules, was not measured, and would make ratios infinite.
inline constexpr double least_amount = 1e-15;

/// A machine, and the runs on it that add to each other.
struct Host {
    std::string name;  ///< Unlike that of any other.
    std::vector<const results::Run*> runs;
};

/// A device of one host.
struct Platform {
    const Host* host;
    results::DeviceRecord device;
    std::string label;  ///< Its id, and its host if another has that id too.
    /// Only a board's simulation and its estimates share one.
    std::string product;
    bool is_projected = false;
    int colour = 0;
};

/// A result in its place.
struct Entry {
    const Result* result;
    const Platform* platform;
    const results::Run* run;
    std::string contender;  ///< What a verdict calls it: "cuda:0", or "hypre on cpu".
    std::string product;    ///< The same by its product name.
    /// The settings that say what was computed, and not how a device was driven. Entries of a job
    /// with the same ones ran the same case.
    std::string algorithm;
    std::string variant;  ///< The settings that tell it from the others of its job.
    int colour = 0;

    [[nodiscard]] bool emulated() const { return is_emulated(*result); }
    /// Whether it may win, or enter a figure: checked, on hardware, and with a time above zero.
    [[nodiscard]] bool counts() const;
    /// Whether it has a simulated or estimated time, and no wrong answer.
    [[nodiscard]] bool projects() const {
        return result->is_projected() && !is_broken() && result->timing;
    }
    /// Why it does not count; empty if it does.
    [[nodiscard]] std::string flaw() const;
    [[nodiscard]] bool is_peer() const;
    [[nodiscard]] bool is_broken() const {
        return result->outcome == Outcome::wrong || result->outcome == Outcome::failed;
    }
    [[nodiscard]] bool is_near_idle() const {
        return joules() > 0 && results::is_near_idle(*result, platform->device.idle_watts);
    }
    /// Of an entry that has a timing.
    [[nodiscard]] double seconds() const { return result->timing->median; }
    /// 0 where there are none.
    [[nodiscard]] double joules() const;
    [[nodiscard]] double figure(const std::string& name) const;
    /// Empty if it has none of that name.
    [[nodiscard]] std::string setting(const std::string& name) const;
};

/// Results of one study, workload and problem.
struct Job {
    std::vector<Entry> entries;  ///< Those of a contender are together.
    std::string grid;            ///< Of a heat job, such as "unstructured, shuffle=2".

    [[nodiscard]] const Result& first() const { return *entries.front().result; }
    /// Whether all it says is that an emulator was right. Charts pass over it.
    [[nodiscard]] bool is_only_emulated() const;
    /// The same, or that no hardware ran it at all. Verdicts pass over it.
    [[nodiscard]] bool is_only_on_paper() const;
    /// "heat", or "multigrid: solve"
    [[nodiscard]] std::string title() const;
    /// With its grid.
    [[nodiscard]] std::string problem() const;
    /// Whether it is one of the many shuffles of a grid, which would outvote the other jobs.
    [[nodiscard]] bool is_shuffled() const { return grid.find("shuffle") != std::string::npos; }
    /// The title and the problem.
    [[nodiscard]] std::string name() const;
};

/// Several runs, sorted into jobs. It points into them.
class Survey {
public:
    explicit Survey(std::span<const results::Run> runs);
    Survey(const Survey&) = delete;
    Survey& operator=(const Survey&) = delete;
    ~Survey() = default;

    std::deque<Host> hosts;
    std::deque<Platform> platforms;
    /// What a chart holds: all grids of a problem. In the files' order, but the ceilings last.
    std::vector<Job> groups;
    /// The same with each grid apart, so that their entries did the same work.
    std::vector<Job> jobs;
};

}  // namespace wavelane::report
