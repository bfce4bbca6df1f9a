#pragma once

#include "kernels/direct/dense.hpp"
#include "kernels/direct/lu.hpp"
#include "kernels/module.hpp"

namespace wavelane::kernels {

using DirectSolveKernels =
    List<DenseSolve<float>, DenseSolve<double>, LuGather, LuSubstitute, LuScatter>;

template <>
struct KernelsOf<Module::direct> : DirectSolveKernels {};

template <InModule<Module::direct> Kernel>
struct Identity<Kernel> : IdentityIn<Module::direct, Kernel> {};

}  // namespace wavelane::kernels
