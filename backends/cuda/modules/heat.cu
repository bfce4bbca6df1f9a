#include "cuda/module.cuh"
#include "cuda/tuned/heat.cuh"
#include "cuda/window.cuh"
#include "kernels/heat/list.hpp"

namespace wavelane::cuda {

template ModuleCode code_of<kernels::Module::heat>();

}  // namespace wavelane::cuda
