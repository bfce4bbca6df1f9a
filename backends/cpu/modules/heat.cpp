#include "cpu/tuned/heat.hpp"
#include "cpu/module.hpp"
#include "cpu/window.hpp"
#include "kernels/heat/list.hpp"

namespace wavelane::cpu {

template const Launcher* launchers<kernels::Module::heat>();

}  // namespace wavelane::cpu
