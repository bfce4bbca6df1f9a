#pragma once

// The area of the RTL designs, from Yosys' counts in rtl_area.json.

#include "estimate/lanes.hpp"

namespace wavelane::tools {

Area solver_image_area();
Area amr_image_area();

/// An image for the electrodes whose lanes have 64, 40 or 32 bits.
struct PairImage {
    explicit PairImage(int bits);

    /// The lanes of 64 bits that stand beside so many narrow ones, for the residuals.
    static int refining_lanes(std::size_t kernel, int narrow);

    ByKernel<Area> lane;  ///< With its registers in the engine, and its share of a refining lane.
    Area rest;
    ByKernel<int> usual_lanes;

    /// The queue of an engine's writer holds no more sums.
    static constexpr ByKernel<int> most_lanes{187, 158, 25};
};

}  // namespace wavelane::tools
