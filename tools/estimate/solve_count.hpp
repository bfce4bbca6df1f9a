#pragma once

#include <map>
#include <string>

#include "support/linear_system.hpp"

namespace wavelane::tools {

/// All launches of one kernel at one size.
struct KernelCount {
    double calls = 0;
    double multiply_adds = 0;
    double bytes = 0;
};

/// The kernels of a solve from zero, without its set-up.
struct SolveCount {
    /// `counter` must profile its kernels.
    SolveCount(const System& system, const SolverOptions& options, const Device& counter);

    std::map<std::pair<std::string, std::int64_t>, KernelCount> kernels;  ///< By name and size.
    SetupReport setup;
    SolveReport worst;
};

}  // namespace wavelane::tools
