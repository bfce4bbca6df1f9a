#include "cuda/module.cuh"
#include "kernels/sparse/list.hpp"

namespace wavelane::cuda {

template ModuleCode code_of<kernels::Module::sparse>();

}  // namespace wavelane::cuda
