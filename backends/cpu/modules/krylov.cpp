#include "cpu/tuned/krylov.hpp"
#include "cpu/module.hpp"

namespace wavelane::cpu {

template const Launcher* launchers<kernels::Module::krylov>();

}  // namespace wavelane::cpu
