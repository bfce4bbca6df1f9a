#include "cpu/module.hpp"
#include "kernels/electrode/list.hpp"

namespace wavelane::cpu {

template const Launcher* launchers<kernels::Module::electrode>();

}  // namespace wavelane::cpu
