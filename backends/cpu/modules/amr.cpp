#include "cpu/tuned/amr.hpp"
#include "cpu/module.hpp"
#include "kernels/amr/list.hpp"

namespace wavelane::cpu {

template const Launcher* launchers<kernels::Module::amr>();

}  // namespace wavelane::cpu
