#pragma once

// The whole jobs that open the report, for a command that sets its own figures beside them.

#include <functional>

#include "studies/session.hpp"
#include "support/invocation.hpp"

namespace wavelane::tools::studies {

/// Adds each study's cases that have a `job`. It runs nothing.
void plan_jobs(Plan& plan);

/// Runs the cases on the device that `flags` name, or else on the CPU and each GPU. It forks, so no
/// GPU may have been started. `effort.quick` makes fewer repeats, and no problem smaller.
results::Run time_here(const CommonFlags& flags, Effort effort,
                       const std::function<void(Plan&)>& add_cases);

}  // namespace wavelane::tools::studies
