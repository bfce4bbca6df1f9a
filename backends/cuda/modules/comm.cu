#include "cuda/module.cuh"
#include "kernels/comm/list.hpp"

namespace wavelane::cuda {

template ModuleCode code_of<kernels::Module::comm>();

}  // namespace wavelane::cuda
