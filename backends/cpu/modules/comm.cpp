#include "cpu/module.hpp"
#include "kernels/comm/list.hpp"

namespace wavelane::cpu {

template const Launcher* launchers<kernels::Module::comm>();

}  // namespace wavelane::cpu
