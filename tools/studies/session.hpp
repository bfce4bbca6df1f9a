#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "studies/load.hpp"
#include "studies/plan.hpp"
#include "wavelane/energy.hpp"

namespace wavelane::tools::studies {

struct Effort {
    bool quick = false;
    int repeats = 0;    ///< 0 takes a few, and fewer of long work.
    int timeout = 600;  ///< Seconds for one run, or its preparation.
};

struct Work {
    /// It may return before the device has finished.
    std::function<void()> run;
    /// Looks at the last run's answer, and throws WrongAnswer or NotSolved.
    std::function<void()> check;
};

/// The timed repeats of some work. Each is a batch of runs.
struct Batches {
    int runs = 1;                 ///< In a batch.
    std::vector<double> seconds;  ///< Of one run, in each batch.

    /// For seconds that the work itself reports, one value for each of its runs in turn.
    [[nodiscard]] results::Timing timing_of(std::span<const double> by_run) const;
};

/// One device in the process that works on it: started once for each set of options that a case
/// asks for, and timed.
class Session {
public:
    Session(const Plan& plan, Effort effort);

    /// Turns to a case. SIGALRM ends the process if any run of it takes longer than `seconds`.
    void begin(const Case& next, int seconds);
    /// Adds to a case's result whether the machine was busy, or puts the time of the simulated
    /// cycles in place of the simulator's.
    void finish(Result& result);
    /// Starts that time anew, for so many runs.
    void allow(int runs = 1) const;

    [[nodiscard]] const Effort& effort() const { return effort_; }
    /// A simulation takes the same cycles each time, so a case runs its work only once.
    [[nodiscard]] bool simulates() const { return simulates_; }
    /// With the case's options.
    const Device& device();
    /// The same, timing each kernel.
    const Device& profiled_device();
    [[nodiscard]] double startup_seconds() const;
    [[nodiscard]] std::vector<KernelProfile> profile() const;
    results::DeviceRecord describe();

    /// Warms up, and repeats. It checks the first answer and the last.
    Batches repeat(const Device& on, const Work& work);
    /// Repeats on `device()`, and fills in the timing and the joules.
    Batches measure(const Work& work, Result& result);
    /// Null if the case's joules are not to be measured.
    EnergyMeter* meter();

private:
    const Device& open(const DeviceOptions& options);
    /// The seconds of the slowest rank, so that all ranks decide alike.
    double run_batch(const Device& on, const Work& work, int runs) const;
    std::optional<double> joules_of(const Work& work, int batch);

    std::string id_;
    Effort effort_;
    DeviceOptions options_;
    bool wants_joules_ = false;
    int allowed_seconds_;
    bool simulates_;
    /// Each gets a device of its own, whose cycles are then that case's alone.
    int simulated_cases_ = 0;
    LoadWatch watch_;
    std::optional<std::string> busy_;  ///< During the case's repeats.
    std::map<std::tuple<Launch, CoarseLoads, int, bool, int>, Device> devices_;
    EnergyMeter meter_;
};

}  // namespace wavelane::tools::studies
