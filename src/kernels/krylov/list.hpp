#pragma once

#include "kernels/krylov/bicgstab.hpp"
#include "kernels/krylov/cocg.hpp"
#include "kernels/krylov/gmres.hpp"
#include "kernels/krylov/minres.hpp"
#include "kernels/krylov/progress.hpp"
#include "kernels/module.hpp"

namespace wavelane::kernels {

using KrylovKernels =
    List<GmresDots, GmresProject, GmresSubtract, GmresAdvance, GmresNormalize, GmresCoefficients,
         GmresCombine, BicgstabDirection, BicgstabHalfStep, BicgstabDots, BicgstabUpdate,
         BicgstabAdvance, BilinearDot, CocgDirection, CocgUpdate, CocgAdvance, MinresLanczos,
         MinresRotate, MinresUpdate, MinresAdvance>;

template <>
struct KernelsOf<Module::krylov> : KrylovKernels {};

template <InModule<Module::krylov> Kernel>
struct Identity<Kernel> : IdentityIn<Module::krylov, Kernel> {};

}  // namespace wavelane::kernels
