#include "cpu/module.hpp"
#include "kernels/fields/list.hpp"

namespace wavelane::cpu {

template const Launcher* launchers<kernels::Module::fields>();

}  // namespace wavelane::cpu
