#include "cpu/module.hpp"
#include "kernels/cg/list.hpp"

namespace wavelane::cpu {

template const Launcher* launchers<kernels::Module::cg>();

}  // namespace wavelane::cpu
