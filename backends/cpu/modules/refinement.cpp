#include "cpu/module.hpp"
#include "kernels/refinement/list.hpp"

namespace wavelane::cpu {

template const Launcher* launchers<kernels::Module::refinement>();

}  // namespace wavelane::cpu
