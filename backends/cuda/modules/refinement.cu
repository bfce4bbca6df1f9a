#include "cuda/module.cuh"
#include "kernels/refinement/list.hpp"

namespace wavelane::cuda {

template ModuleCode code_of<kernels::Module::refinement>();

}  // namespace wavelane::cuda
