#pragma once

#include "kernels/fields/constraints.hpp"
#include "kernels/fields/multipliers.hpp"
#include "kernels/fields/nodes.hpp"
#include "kernels/fields/pressure.hpp"
#include "kernels/fields/selection.hpp"
#include "kernels/fields/vector.hpp"
#include "kernels/module.hpp"

namespace wavelane::kernels {

using FieldKernels = List<TakeSelected, PutSelected, LargestInField, FillByField, Combine,
                          UndoPreparation, SubtractColumns, FillNoise>;

using FieldSetupKernels =
    List<PlaceFlagged, ListSelected, SelectEntries, SelectWithinLabels, SelectDiagonal, ScaleRows,
         MeasureField, FillByLabel, SampleSkewPairs, LabelBySign, MeasureBlocks, LabelLongRows,
         MeasureMultiplierSums, ProposeSlaves, ChooseSlaves, ConfirmPairs, InvertPairs,
         PlaceInNodes, TestNodes, TestSpecies, CountTwins, MeasureComponent, FindPressureWeights>;

template <>
struct KernelsOf<Module::fields> : decltype(FieldKernels{} + FieldSetupKernels{}) {};

template <InModule<Module::fields> Kernel>
struct Identity<Kernel> : IdentityIn<Module::fields, Kernel> {};

}  // namespace wavelane::kernels
