#pragma once

#include <array>

#include "cpu/launch.hpp"
#include "cpu/launchers.hpp"

namespace wavelane::cpu {

/// A kernel has a tuned version if there is a `launch_tuned` for it.
template <class Kernel>
void launch_kernel(const void* arguments, Index n, Threads& threads, bool portable_kernels) {
    Kernel kernel = *static_cast<const Kernel*>(arguments);
    if (!kernels::prepare(kernel)) {
        return;
    }
    const Team team(threads, kernel, n);
    if constexpr (requires { launch_tuned(team, kernel, n); }) {
        if (!portable_kernels) {
            launch_tuned(team, kernel, n);
            return;
        }
    }
    launch_portable(team, kernel, n);
}

template <class... Kernels>
constexpr auto make_launch_table(kernels::List<Kernels...> /*list*/) {
    return std::array<Launcher, sizeof...(Kernels)>{&launch_kernel<Kernels>...};
}

template <kernels::Module Of>
const Launcher* launchers() {
    static constexpr auto table = make_launch_table(kernels::KernelsOf<Of>{});
    return table.data();
}

}  // namespace wavelane::cpu
