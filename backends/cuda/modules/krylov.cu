#include "cuda/module.cuh"
#include "kernels/krylov/list.hpp"

namespace wavelane::cuda {

template ModuleCode code_of<kernels::Module::krylov>();

}  // namespace wavelane::cuda
