#pragma once

// CG has a module of its own, because the FPGA images of HPCG and of the electrodes hold it. They
// take hours to build, and stay valid while other methods change.

#include "kernels/cg/steps.hpp"
#include "kernels/module.hpp"

namespace wavelane::kernels {

using CgKernels = List<CgDirection, CgUpdate, CgAdvance, CgFinish>;

template <>
struct KernelsOf<Module::cg> : CgKernels {};

template <InModule<Module::cg> Kernel>
struct Identity<Kernel> : IdentityIn<Module::cg, Kernel> {};

}  // namespace wavelane::kernels
