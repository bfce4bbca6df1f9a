#include "cpu/module.hpp"
#include "kernels/heat/list.hpp"

namespace wavelane::cpu {

template const Launcher* launchers<kernels::Module::heat>();

}  // namespace wavelane::cpu
