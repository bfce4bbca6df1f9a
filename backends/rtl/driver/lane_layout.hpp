#pragma once

// The doubles that an electrode lane takes and gives.
//
//                 Scalars                       Row                  Column
// zero_wave       α, 1 / α, the factor          z                    z, charge
// short_range     3 periods, α, cut-off²        x, y, z, spread      x, y, z, spread, charge
// waves, first    The integer 0                 fx, fy, fz, weight   x, y, z, charge, 8 unused
// waves, second   The integer 1                 x, y, z, unused      fx, fy, fz, unused, 8
// amplitudes
//
// fx, fy and fz are a mode's wave numbers in turns per bohr. The first half of the waves sums a
// mode's eight amplitudes, and all else sums one potential.

#include <array>
#include <cstdint>

namespace wavelane::rtl {

enum class LaneKernel : std::uint8_t { zero_wave, short_range, waves };

struct LaneLayout {
    int scalars;
    int row;
    int column;
    int sums;
};

inline constexpr std::array<LaneLayout, 3> lane_layouts{
    {{3, 1, 2, 1}, {5, 4, 5, 1}, {1, 4, 12, 8}}};

constexpr LaneLayout layout_of(LaneKernel kernel) {
    return lane_layouts[static_cast<int>(kernel)];
}

/// The cycles of wide_sum.sv.
inline constexpr int sum_latency = 13;

}  // namespace wavelane::rtl
