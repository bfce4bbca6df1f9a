#include "cpu/module.hpp"
#include "cpu/tuned/sparse.hpp"
#include "kernels/hpcg/list.hpp"

namespace wavelane::cpu {

template const Launcher* launchers<kernels::Module::hpcg>();

}  // namespace wavelane::cpu
