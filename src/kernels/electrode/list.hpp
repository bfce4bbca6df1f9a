#pragma once

#include "kernels/module.hpp"

namespace wavelane::kernels {

template <>
struct KernelsOf<Module::electrode> : List<> {};

template <InModule<Module::electrode> Kernel>
struct Identity<Kernel> : IdentityIn<Module::electrode, Kernel> {};

}  // namespace wavelane::kernels
