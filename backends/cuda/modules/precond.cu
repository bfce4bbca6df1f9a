#include "cuda/module.cuh"
#include "kernels/precond/list.hpp"

namespace wavelane::cuda {

template ModuleCode code_of<kernels::Module::precond>();

}  // namespace wavelane::cuda
