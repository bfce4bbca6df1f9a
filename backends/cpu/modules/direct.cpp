#include "cpu/module.hpp"
#include "kernels/direct/list.hpp"

namespace wavelane::cpu {

template const Launcher* launchers<kernels::Module::direct>();

}  // namespace wavelane::cpu
