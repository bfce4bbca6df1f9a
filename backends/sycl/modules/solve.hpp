#pragma once

#include "fingerprints/amg.hpp"
#include "fingerprints/cg.hpp"
#include "fingerprints/comm.hpp"
#include "fingerprints/direct.hpp"
#include "fingerprints/fields.hpp"
#include "fingerprints/krylov.hpp"
#include "fingerprints/linalg.hpp"
#include "fingerprints/precond.hpp"
#include "fingerprints/refinement.hpp"
#include "kernels/amg/list.hpp"
#include "kernels/cg/list.hpp"
#include "kernels/comm/list.hpp"
#include "kernels/direct/list.hpp"
#include "kernels/fields/list.hpp"
#include "kernels/krylov/list.hpp"
#include "kernels/linalg/list.hpp"
#include "kernels/precond/list.hpp"
#include "kernels/refinement/list.hpp"

namespace wavelane::dpcpp {

using namespace kernels;

using Inventory = decltype(HaloKernels{} + LinalgKernels{} + RefinementKernels{} + CgKernels{} +
                           KrylovKernels{} + PrecondKernels{} + DirectSolveKernels{} +
                           AmgKernels{} + FieldKernels{});

}  // namespace wavelane::dpcpp
