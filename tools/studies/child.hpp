#pragma once

// Devices are used only in child processes, so that the results outlive a driver that crashes or
// hangs. The parent must not start a device, since none survives a fork.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace wavelane::tools::studies {

using Send = std::function<void(std::string_view)>;

/// Runs `work` in a child. What it sends goes to `receive` here while the child waits, so that
/// nothing runs beside a timing. Returns the status of waitpid.
int run_in_child(const std::function<void(const Send&)>& work, const Send& receive);

/// "it crashed (Segmentation fault)"
std::string describe_ending(int status);

/// From now on SIGINT and SIGTERM end the child, and are left for `interruption` to tell.
void catch_interruptions();
/// The signal that was caught, or 0.
int interruption();

struct Finished {
    int status = 0;
    std::string output;
    std::string errors;
};

/// Runs a program, which ends if this process does.
Finished run_program(std::vector<std::string> words);

}  // namespace wavelane::tools::studies
