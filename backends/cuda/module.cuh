#pragma once

#include <array>

#include "cuda/launch.cuh"

namespace wavelane::cuda {

/// A kernel has a tuned version if there are a `launch_tuned` and a `load_tuned` for it.
template <class Kernel>
concept Tuned = requires {
    load_tuned(Tag<Kernel>{});
};

template <class Kernel>
void launch_kernel(const Queue& queue, const void* arguments, Index n) {
    const Kernel& kernel = *static_cast<const Kernel*>(arguments);
    if constexpr (Tuned<Kernel>) {
        if (!queue.portable_kernels) {
            launch_tuned(queue, kernel, n);
            return;
        }
    }
    launch_portable(queue, kernel, n);
}

template <class Kernel>
cudaError_t load_kernel() {
    if constexpr (Tuned<Kernel>) {
        return load_tuned(Tag<Kernel>{});
    } else {
        return load_portable(Tag<Kernel>{});
    }
}

template <class... Kernels>
ModuleCode code_of_list(kernels::List<Kernels...> /*list*/) {
    static constexpr std::array<Launcher, sizeof...(Kernels)> table{&launch_kernel<Kernels>...};
    return {table.data(), [] {
                cudaError_t error = cudaSuccess;
                ((error = error == cudaSuccess ? load_kernel<Kernels>() : error), ...);
                return error;
            }};
}

template <kernels::Module Of>
ModuleCode code_of() {
    return code_of_list(kernels::KernelsOf<Of>{});
}

}  // namespace wavelane::cuda
