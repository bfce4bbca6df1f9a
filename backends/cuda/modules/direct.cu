#include "cuda/module.cuh"
#include "kernels/direct/list.hpp"

namespace wavelane::cuda {

template ModuleCode code_of<kernels::Module::direct>();

}  // namespace wavelane::cuda
