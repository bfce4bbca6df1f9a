#pragma once

#include "wavelane/hpcg.hpp"

namespace wavelane::hpcg {

inline constexpr int level_count = 4;
inline constexpr int reference_iterations = 50;
inline constexpr Index shortest_side = 16;
inline constexpr double official_seconds = 1800;

/// The grid itself if it is allowed.
HpcgGrid nearest_allowed(const HpcgGrid& grid);

}  // namespace wavelane::hpcg
