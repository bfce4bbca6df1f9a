#include "cpu/tuned/refinement.hpp"
#include "cpu/module.hpp"

namespace wavelane::cpu {

template const Launcher* launchers<kernels::Module::refinement>();

}  // namespace wavelane::cpu
