#include "cuda/module.cuh"
#include "kernels/cg/list.hpp"

namespace wavelane::cuda {

template ModuleCode code_of<kernels::Module::cg>();

}  // namespace wavelane::cuda
