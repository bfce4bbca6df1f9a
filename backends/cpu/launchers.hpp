#pragma once

#include "cpu/team.hpp"
#include "kernels/module.hpp"

namespace wavelane::cpu {

using Launcher = void (*)(const void* kernel, Index n, Threads& threads, bool portable_kernels);

/// A module's launchers, in the order of its list. Each file of modules/ instantiates one.
template <kernels::Module Of>
const Launcher* launchers();

}  // namespace wavelane::cpu
