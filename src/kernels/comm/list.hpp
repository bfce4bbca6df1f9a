#pragma once

#include "kernels/comm/halo.hpp"
#include "kernels/module.hpp"

namespace wavelane::kernels {

using HaloKernels = List<PackHalo<float>, PackHalo<double>>;

template <>
struct KernelsOf<Module::comm> : decltype(HaloKernels{} + List<PackHalo<Index>>{}) {};

template <InModule<Module::comm> Kernel>
struct Identity<Kernel> : IdentityIn<Module::comm, Kernel> {};

}  // namespace wavelane::kernels
