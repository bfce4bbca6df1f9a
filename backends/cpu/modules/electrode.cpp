#include "cpu/tuned/electrode.hpp"

#include "cpu/module.hpp"
#include "cpu/pairs.hpp"

namespace wavelane::cpu {

template const Launcher* launchers<kernels::Module::electrode>();

}  // namespace wavelane::cpu
