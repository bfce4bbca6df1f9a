#pragma once

#include "kernels/amg/aggregation.hpp"
#include "kernels/amg/block_prolongator.hpp"
#include "kernels/amg/cycle.hpp"
#include "kernels/amg/galerkin.hpp"
#include "kernels/amg/interpolation.hpp"
#include "kernels/amg/prolongator.hpp"
#include "kernels/amg/splitting.hpp"
#include "kernels/amg/strength.hpp"
#include "kernels/amg/support.hpp"
#include "kernels/amg/transposed_product.hpp"
#include "kernels/linalg/list.hpp"
#include "kernels/module.hpp"

namespace wavelane::kernels {

template <class T>
using CycleKernels =
    List<EnterCycle<T>, Restrict<T>, ScatterTransposed<T>, FinishTransposed<T>, Prolong<T>>;

using AmgKernels = decltype(CycleKernels<float>{} + CycleKernels<double>{});

template <int Width>
using CycleKernelsOfWidth =
    List<EnterCycle<float, Width>, Wide<Restrict<float, Width>>, Wide<Prolong<float, Width>>>;

using AmgBatchKernels = decltype(CycleKernelsOfWidth<narrow_batch>{} +
                                 CycleKernelsOfWidth<widest_batch>{});

using AmgSetupKernels = decltype(
    SlicingKernels<Prolongator>{} + SlicingKernels<Restriction>{} + GhostKernels<Prolongator>{} +
    List<CountNodeLinks, FillNodeLinks, CountStretchedRows, StrengthThreshold, MarkStrongLinks,
         GreedyRoots, SpreadPriority, ElectRoots, JoinAggregates, SmoothProlongator, MultiplyModes,
         OrthonormalizeModes, SmoothBlockProlongator, CountSupport, PlaceSupport, SortSupport,
         LargestWeight, GalerkinProduct, DropGhostSources>{});

using ClassicalKernels = decltype(
    GhostKernels<WeightRows>{} +
    List<FindDependencies, StartSplitting, CompareKeys, ElectCoarsePoints, SettleFinePoints,
         NumberCoarsePoints, ListCoarseNeighbours, Interpolate, StoreOwnWeights>{});

template <>
struct KernelsOf<Module::amg>
    : decltype(AmgKernels{} + AmgBatchKernels{} + AmgSetupKernels{} + ClassicalKernels{}) {};

template <InModule<Module::amg> Kernel>
struct Identity<Kernel> : IdentityIn<Module::amg, Kernel> {};

}  // namespace wavelane::kernels
