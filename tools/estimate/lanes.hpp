#pragma once

// Balances the three electrode kernels, which run side by side (Prouveur, Haefele, Kenter and Voss,
// 2023).

#include <array>
#include <climits>
#include <optional>

#include "estimate/board.hpp"

namespace wavelane::tools {

/// For the zero wave vector, the short range and the other wave vectors.
template <class T>
using ByKernel = std::array<T, 3>;

Area area_of(const ByKernel<int>& counts, const ByKernel<Area>& costs);

/// How many of each unit to buy, so that the largest work for a unit is least; of such choices, the
/// smallest. A kernel without work gets none. Nothing if the budget lacks one for each of the rest.
std::optional<ByKernel<int>> balance_units(const ByKernel<double>& work,
                                           const ByKernel<Area>& costs, Area budget,
                                           const ByKernel<int>& most = {INT_MAX, INT_MAX, INT_MAX});

}  // namespace wavelane::tools
