#include "cuda/module.cuh"
#include "kernels/hpcg/list.hpp"

namespace wavelane::cuda {

template ModuleCode code_of<kernels::Module::hpcg>();

}  // namespace wavelane::cuda
