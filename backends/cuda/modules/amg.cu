#include "cuda/module.cuh"
#include "cuda/tuned/galerkin.cuh"
#include "kernels/amg/list.hpp"

namespace wavelane::cuda {

template ModuleCode code_of<kernels::Module::amg>();

}  // namespace wavelane::cuda
