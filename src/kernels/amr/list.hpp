#pragma once

#include "kernels/amr/checksum.hpp"
#include "kernels/amr/pack.hpp"
#include "kernels/amr/sweep.hpp"
#include "kernels/amr/transfer.hpp"
#include "kernels/module.hpp"

namespace wavelane::kernels {

using AmrKernels =
    List<amr::Stages, amr::Sweep, amr::Transfer, amr::FoldRows, amr::PackFaces, amr::PackBlocks>;

template <>
struct KernelsOf<Module::amr> : AmrKernels {};

template <InModule<Module::amr> Kernel>
struct Identity<Kernel> : IdentityIn<Module::amr, Kernel> {};

}  // namespace wavelane::kernels
