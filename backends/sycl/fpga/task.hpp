#pragma once

#include "fpga/spellings.hpp"
#include "image.hpp"
#include "kernels/amg/cycle.hpp"
#include "kernels/hpcg/list.hpp"
#include "kernels/precond/smooth.hpp"
#include "names.hpp"

namespace wavelane::dpcpp::fpga {

/// Runs `body(kernel)` as one task, if the kernel's `prepare` agrees.
template <class... Variant, class Kernel, class Body>
void run_task(Queue& queue, const Kernel& arguments, Body body) {
    queue.commands.single_task<Name<Kernel, Variant...>>([arguments, body] {
        Kernel kernel = arguments;
        if (kernels::prepare(kernel)) {
            body(kernel);
        }
    });
}

template <class T>
using CycleProducts =
    kernels::List<kernels::Multiply<T>, kernels::MultiplyAndDot<T>, kernels::Smooth<T>,
                  kernels::SmoothAndDot<T>, kernels::Residual<T>, kernels::Restrict<T>,
                  kernels::Prolong<T>>;

/// Products that never write to the vector they multiply. A coloured sweep does, and the emulator
/// would not expose a false promise.
using OutOfPlaceProducts = decltype(CycleProducts<float>{} + CycleProducts<double>{} +
                                    kernels::List<kernels::MultiplyWithDiagonal>{});

/// The same for Shape::rows, promising that its inputs do not change, so that their loads may be
/// cached and run ahead. The promise holds only for pointers that are arguments of their own.
template <class Kernel, class Body>
void run_product_task(Queue& queue, const Kernel& arguments, Body body) {
    constexpr bool out_of_place = OutOfPlaceProducts::find<Kernel>() >= 0;
    const auto* slices = arguments.matrix.slices;
    const auto* bases = arguments.matrix.bases;
    const auto* offsets = arguments.matrix.offsets;
    const auto* values = arguments.matrix.values;
    const auto* x = out_of_place ? arguments.x : nullptr;
    queue.commands.single_task<Name<Kernel>>([=]() DISTINCT_POINTERS {
        Kernel kernel = arguments;
        kernel.matrix.slices = slices;
        kernel.matrix.bases = bases;
        kernel.matrix.offsets = offsets;
        kernel.matrix.values = values;
        kernel.x = out_of_place ? x : kernel.x;
        if (kernels::prepare(kernel)) {
            body(kernel);
        }
    });
}

}  // namespace wavelane::dpcpp::fpga
