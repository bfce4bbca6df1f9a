#pragma once

// The terms of the three sums, traced from the kernels' rules. Their inputs are the scalars, the
// row and the column of lane_layout.hpp, in that order. Those and their outputs are doubles.

#include "rtl/generator/lanes/real.hpp"

namespace wavelane::rtl::lanes {

Circuit zero_wave_terms(const Units& units);
Circuit short_range_terms(const Units& units);
/// Both halves of the sum, or only the one that is given, as its scalar would choose it.
Circuit wave_terms(const Units& units, std::optional<int> half = {});

}  // namespace wavelane::rtl::lanes
