#pragma once

#include "kernels/module.hpp"

namespace wavelane::kernels {

template <>
struct KernelsOf<Module::heat> : List<> {};

template <InModule<Module::heat> Kernel>
struct Identity<Kernel> : IdentityIn<Module::heat, Kernel> {};

}  // namespace wavelane::kernels
