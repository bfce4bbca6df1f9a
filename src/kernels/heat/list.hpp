#pragma once

#include "kernels/heat/field.hpp"
#include "kernels/heat/steps.hpp"
#include "kernels/module.hpp"

namespace wavelane::kernels {

using HeatKernels = List<HeatSteps, HeatTableStep<std::int16_t>, HeatTableStep<Index>, FillMode,
                         PadRows, MoveCells, ListCells, SummariseField>;

template <>
struct KernelsOf<Module::heat> : HeatKernels {};

template <InModule<Module::heat> Kernel>
struct Identity<Kernel> : IdentityIn<Module::heat, Kernel> {};

}  // namespace wavelane::kernels
