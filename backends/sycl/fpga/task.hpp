#pragma once

#include "fpga/spellings.hpp"
#include "image.hpp"
#include "kernels/all.hpp"
#include "names.hpp"

namespace wavelane::dpcpp::fpga {

template <class T>
using CycleKernels =
    kernels::List<kernels::Multiply<T>, kernels::EnterCycle<T>, kernels::Smooth<T>,
                  kernels::SmoothAndDot<T>, kernels::CycleResidual<T>, kernels::Restrict<T>,
                  kernels::Prolong<T>, kernels::DenseSolve<T>, kernels::GaussSeidelSweep<T>>;

/// Kernels that no caller runs in place. The others, such as y = ax + b, may be given one vector
/// twice, and the emulator would not expose a false promise.
using UnaliasedKernels =
    decltype(CycleKernels<float>{} + CycleKernels<double>{} +
             kernels::List<kernels::CgDirection, kernels::CgFinish, kernels::TrueResidual,
                           kernels::CompensatedResidual, kernels::LuGather, kernels::LuSubstitute,
                           kernels::LuScatter>{});

/// Runs `body(kernel)` as one task, if the kernel's `prepare` agrees.
template <class... Variant, class Kernel, class Body>
void run_task(Queue& queue, const Kernel& arguments, Body body) {
    const auto task = [arguments, body] {
        Kernel kernel = arguments;
        if (kernels::prepare(kernel)) {
            body(kernel);
        }
    };
    using TaskName = Name<Kernel, Variant...>;
    if constexpr (UnaliasedKernels::find<Kernel>() >= 0) {
        queue.commands.single_task<TaskName>([task]() DISTINCT_POINTERS { task(); });
    } else {
        queue.commands.single_task<TaskName>(task);
    }
}

}  // namespace wavelane::dpcpp::fpga
