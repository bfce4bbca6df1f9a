#pragma once

#include "cpu/launch.hpp"
#include "cpu/tuned/slicing.hpp"
#include "kernels/amg/list.hpp"
#include "kernels/hpcg/list.hpp"
#include "kernels/linalg/list.hpp"
#include "kernels/precond/list.hpp"

namespace wavelane::cpu {

using ProductKernels = decltype(kernels::LinalgKernels{} + kernels::PrecondKernels{} +
                                kernels::PrecondSetupKernels{} + kernels::AmgKernels{} +
                                kernels::HpcgKernels{});
using BatchKernels = decltype(kernels::LinalgBatchKernels{} + kernels::PrecondBatchKernels{} +
                              kernels::AmgBatchKernels{});

/// Runs a sparse product, given by its place among those, with the widest vectors of this CPU.
double run_slices_with_simd(int place, const void* kernel, Part part);

template <class Kernel>
concept SparseProduct = Kernel::shape == kernels::Shape::rows;

template <SparseProduct Kernel>
void launch_tuned(const Team& team, const Kernel& kernel, Index /*n*/) {
    launch_rows(team, kernel, [](const Kernel& same, Part part) {
        constexpr int place = ProductKernels::find<Kernel>();
        static_assert(place >= 0);
        return run_slices_with_simd(place, &same, part);
    });
}

/// Runs a product with several vectors, given by its place among BatchKernels, over some slices.
double run_wide_with_simd(int place, const void* kernel, Part part);

template <class Kernel>
void launch_tuned(const Team& team, const kernels::Wide<Kernel>& wide, Index /*n*/) {
    constexpr int place = BatchKernels::find<kernels::Wide<Kernel>>();
    const auto total = team.reduce<double>(
        wide.kernel.matrix.slice_count,
        [&](Part part) { return run_wide_with_simd(place, &wide, part); }, std::plus());
    if constexpr (kernels::sums_rows<Kernel>) {
        *wide.result = total;
    }
}

/// The product of two sparse matrices with dense accumulators.
void launch_tuned(const Team& team, const kernels::MultiplyRows& kernel, Index n);

/// One thread needs no atomics, which take most of the time.
void launch_tuned(const Team& team, const kernels::TransposeRows<kernels::Csr>& kernel, Index n);

void launch_tuned(const Team& team, const kernels::PermuteRows& kernel, Index n);
void launch_tuned(const Team& team, const kernels::SmoothProlongator& kernel, Index n);

/// The Galerkin product with dense accumulators, an aggregate's rows at once.
void launch_tuned(const Team& team, const kernels::GalerkinProduct& kernel, Index n);

}  // namespace wavelane::cpu
