#pragma once

#include <string>
#include <vector>

#include "trial.hpp"

namespace wavelane::bench {

/// An SVG bar chart of each solver's set-up and solve, relative to the better peer's total.
/// It leaves out wrong answers, and problems that no peer solved.
std::string chart_svg(const std::vector<Trial>& trials);

}  // namespace wavelane::bench
