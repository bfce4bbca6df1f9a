#include "cuda/module.cuh"
#include "cuda/tuned/permute.cuh"
#include "cuda/tuned/sparse_product.cuh"
#include "kernels/linalg/list.hpp"

namespace wavelane::cuda {

template ModuleCode code_of<kernels::Module::linalg>();

}  // namespace wavelane::cuda
