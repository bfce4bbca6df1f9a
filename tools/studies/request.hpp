#pragma once

#include <string>
#include <vector>

#include "report/watts.hpp"
#include "studies/session.hpp"
#include "support/device_choice.hpp"

namespace wavelane::tools::studies {

/// What `wavelane bench` was asked.
struct Request {
    CommonFlags common;
    std::vector<std::string> subjects;  ///< Studies, and sources of matrices.
    Effort effort;
    bool launch_is_named = false;
    bool only_jobs = false;
    std::vector<report::Wattage> wattages;
    std::string machine;
    std::vector<std::string> outputs;
    std::string rhs;
    double tolerance = 1e-8;
    bool list = false;
};

ExitCode run(const Request& request);

}  // namespace wavelane::tools::studies
