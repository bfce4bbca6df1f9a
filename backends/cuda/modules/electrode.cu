#include "cuda/module.cuh"
#include "cuda/pairs.cuh"
#include "cuda/tuned/electrode.cuh"
#include "kernels/electrode/list.hpp"

namespace wavelane::cuda {

template ModuleCode code_of<kernels::Module::electrode>();

}  // namespace wavelane::cuda
