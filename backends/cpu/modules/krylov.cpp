#include "cpu/module.hpp"
#include "kernels/krylov/list.hpp"

namespace wavelane::cpu {

template const Launcher* launchers<kernels::Module::krylov>();

}  // namespace wavelane::cpu
