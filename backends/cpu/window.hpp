#pragma once

#include "cpu/launch.hpp"
#include "kernels/heat/window.hpp"

namespace wavelane::cpu {

/// A pass for each step, with rows shared among threads.
template <kernels::WindowKernel Kernel>
void launch_portable(const Team& team, const Kernel& kernel, Index /*n*/) {
    kernels::for_each_pass(kernel, 1, [&](const auto pass) {
        team.run(pass.grid.rows, [pass](Part part) {
            for (Index y = part.first; y < part.end; ++y) {
                for (Index x = 0; x < pass.grid.pitch(); ++x) {
                    pass(x, y);
                }
            }
        });
    });
}

}  // namespace wavelane::cpu
