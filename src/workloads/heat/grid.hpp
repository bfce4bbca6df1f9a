#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "wavelane/heat.hpp"

namespace wavelane::heat {

inline constexpr double square_side = 1000;

inline double spacing(const HeatGrid& grid) {
    return square_side / (grid.side + 1);
}

/// sin(πx / S) at each point along an axis.
inline std::vector<double> sine_profile(Index side) {
    std::vector<double> profile(side);
    for (Index i = 0; i < side; ++i) {
        profile[i] = std::sin(std::numbers::pi * (i + 1) / (side + 1));
    }
    return profile;
}

}  // namespace wavelane::heat
