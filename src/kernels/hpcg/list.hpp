#pragma once

#include "kernels/hpcg/border.hpp"
#include "kernels/hpcg/cycle.hpp"
#include "kernels/hpcg/problem.hpp"
#include "kernels/hpcg/reference.hpp"
#include "kernels/hpcg/reorder.hpp"
#include "kernels/module.hpp"
#include "kernels/sparse/list.hpp"

namespace wavelane::kernels {

/// What HPCG runs on its device, beside SolveKernels.
using HpcgKernels = List<ReferenceMultiply, ReferenceRestrict, ReferenceProlong,
                         ForwardColour<true>, ForwardColour<false>, BackwardColour<true>,
                         BackwardColour<false>, RestrictColour, GatherCorrection, CorrectUpperSums,
                         MultiplyWithDiagonal, AddCorrection, AddBorder, MultiplyBorder>;

/// What HPCG runs on the device's builder, beside SetupKernels.
using HpcgSetupKernels =
    List<CountStencil, FillStencil, FindInjected, ColourRows, ReorderRows, ReorderVector,
         MeasureSlices<RowRuns>, ClassifySlices<RowRuns>, FillSlices<RowRuns, double>>;

template <>
struct KernelsOf<Module::hpcg> : decltype(HpcgKernels{} + HpcgSetupKernels{}) {};

template <InModule<Module::hpcg> Kernel>
struct Identity<Kernel> : IdentityIn<Module::hpcg, Kernel> {};

}  // namespace wavelane::kernels
