#pragma once

#include "kernels/module.hpp"
#include "kernels/sparse/aggregation.hpp"
#include "kernels/sparse/blas.hpp"
#include "kernels/sparse/block_prolongator.hpp"
#include "kernels/sparse/border.hpp"
#include "kernels/sparse/cg.hpp"
#include "kernels/sparse/cycle.hpp"
#include "kernels/sparse/diagonal.hpp"
#include "kernels/sparse/floating.hpp"
#include "kernels/sparse/forest.hpp"
#include "kernels/sparse/galerkin.hpp"
#include "kernels/sparse/gauss_seidel.hpp"
#include "kernels/sparse/gmres.hpp"
#include "kernels/sparse/halo.hpp"
#include "kernels/sparse/inspect.hpp"
#include "kernels/sparse/lanczos.hpp"
#include "kernels/sparse/lu.hpp"
#include "kernels/sparse/permute.hpp"
#include "kernels/sparse/probe.hpp"
#include "kernels/sparse/prolongator.hpp"
#include "kernels/sparse/residual.hpp"
#include "kernels/sparse/scaling.hpp"
#include "kernels/sparse/slicing.hpp"
#include "kernels/sparse/strength.hpp"
#include "kernels/sparse/transpose.hpp"
#include "kernels/sparse/transposed_product.hpp"
#include "kernels/sparse/vector.hpp"
#include "kernels/sparse/wide.hpp"

namespace wavelane::kernels {

template <class T>
using PrecisionKernels =
    List<Multiply<T>, Convert<T>, EnterCycle<T>, Smooth<T>, SmoothAndDot<T>, CycleResidual<T>,
         Restrict<T>, ScatterTransposed<T>, FinishTransposed<T>, Prolong<T>, DenseSolve<T>,
         GaussSeidelSweep<T>, PackHalo<T>, AddGhostProducts<T>>;

using SolveKernels =
    decltype(PrecisionKernels<float>{} + PrecisionKernels<double>{} +
             List<Dot, Sum, LargestMagnitude, Shift, AddScaled, ScaleByDiagonal, TrueResidual,
                  CompensatedResidual, RelaxFixedRows, SumChunks, SubtractPartMeans, StartProbe,
                  ProbeResidual, CgDirection, CgUpdate, CgAdvance, CgFinish, GmresProject,
                  GmresSubtract, GmresAdvance, GmresNormalize, GmresCoefficients, GmresCombine,
                  StridedWaxpby, StridedDot, StridedSquares, LuGather, LuSubstitute, LuScatter>{});

template <int Width>
using KernelsOfWidth =
    List<Wide<Multiply<float, Width>>, EnterCycle<float, Width>, Wide<Smooth<float, Width>>,
         Wide<SmoothAndDot<float, Width>>, Wide<CycleResidual<float, Width>>,
         Wide<Restrict<float, Width>>, Wide<Prolong<float, Width>>>;

/// For several right-hand sides at once. A device that runs no set-up lacks these too.
using WideKernels = decltype(KernelsOfWidth<widest_batch / 2>{} + KernelsOfWidth<widest_batch>{} +
                             List<Interleave>{});

template <class Rows>
using SlicingKernels =
    List<MeasureSlices<Rows>, ClassifySlices<Rows>, FillSlices<Rows, float>, LargestRowSum<Rows>>;

template <class T>
using SmootherSetupKernels = List<InvertDiagonal<T>, DiagonalGrowth<T>, LanczosStart<T>,
                                  LanczosMultiply<T>, LanczosOrthogonalize<T>>;

template <class Rows>
using GhostKernels = List<CountGhostEntries<Rows>, ListGhostEntries<Rows>>;

using BorderKernels =
    decltype(GhostKernels<GlobalRows>{} + GhostKernels<Csr>{} + GhostKernels<Prolongator>{} +
             List<TrimRows, LocalizeRows, AddRows, DropGhostSources, PackHalo<Index>>{});

using PreparationKernels =
    List<ExtractDiagonal, FindMirrorEntries, FindFixedRows, ScaleByPowers, CountAsymmetry,
         MeasureImbalance, EquilibrateRows, ScaledDiagonalRange, FillScaled, PlantTrees, FindHooks,
         ChooseHooks, HookTrees, ShortenTrees, AnchorTrees, CountVanishedRows, PinRows,
         CompareCouplings>;

using SetupKernels = decltype(
    PreparationKernels{} + BorderKernels{} + SlicingKernels<Csr>{} + SlicingKernels<Prolongator>{} +
    SlicingKernels<Restriction>{} + SmootherSetupKernels<float>{} + SmootherSetupKernels<double>{} +
    List<Inspect, ProbeAsymmetry, PermuteRows, GatherVector, FillSlices<Csr, double>, SizeSlices,
         PlaceSlices, CountNodeLinks, FillNodeLinks, StrengthThreshold, MarkStrongLinks,
         GreedyRoots, SpreadPriority, ElectRoots, JoinAggregates, FlagRoots, NumberAggregates,
         SmoothProlongator, OrthonormalizeModes, SmoothBlockProlongator, CountSupport, PlaceSupport,
         SortSupport, LargestWeight, GalerkinProduct, CountPartialBlocks>{});

template <>
struct KernelsOf<Module::sparse> : decltype(SolveKernels{} + SetupKernels{} + WideKernels{}) {};

template <InModule<Module::sparse> Kernel>
struct Identity<Kernel> : IdentityIn<Module::sparse, Kernel> {};

}  // namespace wavelane::kernels
