#include "cuda/module.cuh"
#include "cuda/tuned/amr.cuh"
#include "kernels/amr/list.hpp"

namespace wavelane::cuda {

template ModuleCode code_of<kernels::Module::amr>();

}  // namespace wavelane::cuda
