#pragma once

#include "kernels/hpcg/cycle.hpp"
#include "kernels/hpcg/problem.hpp"
#include "kernels/hpcg/reference.hpp"
#include "kernels/hpcg/reorder.hpp"
#include "kernels/linalg/list.hpp"
#include "kernels/module.hpp"

namespace wavelane::kernels {

/// What HPCG runs on its device, beside CG's kernels.
using HpcgKernels =
    List<ReferenceMultiply, ReferenceRestrict, ReferenceProlong, ForwardColour<true>,
         ForwardColour<false>, BackwardColour<true>, BackwardColour<false>, RestrictColour,
         GatherCorrection, CorrectUpperSums, MultiplyWithDiagonal, AddCorrection>;

/// What HPCG runs on the device's builder.
using HpcgSetupKernels =
    List<CountStencil, FillStencil, FindInjected, ColourRows, ReorderRows, ReorderVector,
         MeasureSlices<RowRuns>, ClassifySlices<RowRuns>, FillSlices<RowRuns, double>>;

template <>
struct KernelsOf<Module::hpcg> : decltype(HpcgKernels{} + HpcgSetupKernels{}) {};

template <InModule<Module::hpcg> Kernel>
struct Identity<Kernel> : IdentityIn<Module::hpcg, Kernel> {};

}  // namespace wavelane::kernels
