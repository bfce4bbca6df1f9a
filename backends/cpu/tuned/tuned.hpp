#pragma once

#include <type_traits>

#include "cpu/launch.hpp"
#include "kernels/all.hpp"

namespace wavelane::cpu {

template <class Kernel>
inline constexpr bool has_tuned_version =
    Kernel::shape == kernels::Shape::rows || std::is_same_v<Kernel, kernels::GalerkinProduct>;

/// Runs a kernel of Shape::rows, given by its id, with the widest vectors that this CPU has.
double run_slices_with_simd(int id, const void* kernel, Part part);

template <class Kernel>
void launch_tuned(const Team& team, const Kernel& kernel) {
    launch_rows(team, kernel, [](const Kernel& same, Part part) {
        constexpr int id = kernels::AllKernels::find<Kernel>();
        return run_slices_with_simd(id, &same, part);
    });
}

/// The Galerkin product with dense accumulators, an aggregate's rows at once.
void launch_tuned(const Team& team, const kernels::GalerkinProduct& kernel);

/// The instruction set chosen for this CPU.
const char* simd_name();

}  // namespace wavelane::cpu
