#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "studies/child.hpp"
#include "studies/session.hpp"
#include "support/device_choice.hpp"

namespace wavelane::tools::studies {

/// The study of the results that --profile adds.
inline constexpr std::string_view profile_study = "profile";

struct FoundDevices {
    std::vector<std::string> ids;     ///< Of those to run on.
    std::vector<std::string> faults;  ///< Of plugins that are there, but do not work.
};

/// Throws DeviceError or InputError if a named device cannot start.
FoundDevices find_devices(const CommonFlags& flags);

/// A results file from its text.
results::Run parse_run(std::string_view text);

/// Takes devices through their plans, and keeps the results.
class Runner {
public:
    /// `on_result` is called when `run` has grown, with nothing being timed.
    Runner(results::Run& run, Effort effort, std::function<void()> on_result);

    /// Whatever becomes of a case, the next one is run, unless this process is interrupted.
    void follow(Plan plan);

    /// The cases that were wrong, or failed other than as a trial may.
    [[nodiscard]] const std::vector<std::string>& faults() const { return faults_; }

private:
    void work(Plan& plan, const Send& send) const;
    void receive(const Plan& plan, std::string_view message);
    void account_for_ending(const Plan& plan, int status);
    void finish_case(Result result, bool may_fail);
    [[nodiscard]] bool knows(const std::string& device) const;

    results::Run& run_;
    Effort effort_;
    std::function<void()> on_result_;
    std::vector<std::string> faults_;
    std::size_t next_case_ = 0;
    bool device_started_ = false;
    bool child_gave_up_ = false;
    std::string start_failure_;
};

}  // namespace wavelane::tools::studies
