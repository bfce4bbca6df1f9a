#pragma once

#include <string>

#include "results/results.hpp"

namespace wavelane::tools::studies {

/// The machine, and a table for each study.
std::string results_text(const results::Run& run);

}  // namespace wavelane::tools::studies
