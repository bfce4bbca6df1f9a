#pragma once

#include "wavelane/amr.hpp"

namespace wavelane::test {

inline AmrOptions uniform_27() {
    return {.cells = {4, 6, 2},
            .roots = {1, 2, 1},
            .num_refine = 1,
            .uniform_refine = true,
            .num_vars = 2,
            .stencil = 27,
            .stages_per_ts = 3,
            .num_tsteps = 1,
            .checksum_freq = 1};
}

}  // namespace wavelane::test
