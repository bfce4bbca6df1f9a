#include "cuda/module.cuh"
#include "kernels/fields/list.hpp"

namespace wavelane::cuda {

template ModuleCode code_of<kernels::Module::fields>();

}  // namespace wavelane::cuda
