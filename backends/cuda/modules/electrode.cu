#include "cuda/module.cuh"
#include "kernels/electrode/list.hpp"

namespace wavelane::cuda {

template ModuleCode code_of<kernels::Module::electrode>();

}  // namespace wavelane::cuda
