#pragma once

#include "kernels/module.hpp"
#include "kernels/refinement/componentwise.hpp"
#include "kernels/refinement/matrix_free.hpp"
#include "kernels/refinement/probe.hpp"
#include "kernels/refinement/residual.hpp"
#include "kernels/refinement/small_fields.hpp"

namespace wavelane::kernels {

using RefinementKernels =
    List<TrueResidual, CompensatedResidual, RelaxFixedRows, ProbeResidual, FillSample, MeasureRows,
         ResidualOfProduct, RoundingOfProduct, RelaxByProduct, StartProbeBySizes, ProbeOfProduct,
         MeasureTerms, EstimateTerms, DropBelow, FlushSmallValues, TestComponentsBySizes>;

template <>
struct KernelsOf<Module::refinement>
    : decltype(RefinementKernels{} + List<CompareCouplings, StartProbe, TestComponents>{}) {};

template <InModule<Module::refinement> Kernel>
struct Identity<Kernel> : IdentityIn<Module::refinement, Kernel> {};

}  // namespace wavelane::kernels
