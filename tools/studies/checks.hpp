#pragma once

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "studies/plan.hpp"

namespace wavelane::tools::studies {

/// A number in [1, 2) with a full mantissa, by Weyl's sequence. A check can work it out again, so
/// no copy of the input is kept.
inline double input_value(std::uint64_t place) {
    return 1 + static_cast<double>((place + 1) * 0x9E3779B97F4A7C15U >> 12U) * 0x1p-52;
}

/// Those of the places from `first` on.
inline std::vector<double> input_values(Index count, std::uint64_t first = 0) {
    std::vector<double> values(count);
    for (double& value : values) {
        value = input_value(first++);
    }
    return values;
}

/// NaN is near nothing.
inline void require_near(std::string_view what, double found, double expected, double tolerance) {
    if (!(std::fabs(found - expected) <= tolerance)) {
        throw WrongAnswer(fmt::format("{} is {}, and should be {}", what, found, expected));
    }
}

/// `expected(i)` gives each of the `count` values.
template <class Expected>
void require_all_near(std::string_view what, std::span<const double> found, std::size_t count,
                      const Expected& expected, double tolerance) {
    if (found.size() != count) {
        throw WrongAnswer(fmt::format("it gave {} values, not {}", found.size(), count));
    }
    for (std::size_t i = 0; i < count; ++i) {
        if (const double value = expected(i); !(std::fabs(found[i] - value) <= tolerance)) {
            require_near(fmt::format("{} {}", what, i), found[i], value, tolerance);
        }
    }
}

}  // namespace wavelane::tools::studies
