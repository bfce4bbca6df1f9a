#pragma once

#include "cpu/team.hpp"
#include "kernels/electrode/pairs.hpp"

namespace wavelane::cpu {

template <kernels::electrode::PairSum Kernel>
void launch_portable(const Team& team, const Kernel& kernel, Index n) {
    team.run(n, [&](Part part) {
        for (Index i = part.first; i < part.end; ++i) {
            kernel.finish(i, kernels::electrode::sum_columns(kernel, i, 0, 1));
        }
    });
}

}  // namespace wavelane::cpu
