#pragma once

#include "wavelane/heat.hpp"

namespace wavelane::heat {

inline constexpr double square_side = 1000;

inline double spacing(const HeatGrid& grid) {
    return square_side / (grid.side + 1);
}

}  // namespace wavelane::heat
