#pragma once

#include "kernels/module.hpp"

namespace wavelane::kernels {

template <>
struct KernelsOf<Module::amr> : List<> {};

template <InModule<Module::amr> Kernel>
struct Identity<Kernel> : IdentityIn<Module::amr, Kernel> {};

}  // namespace wavelane::kernels
