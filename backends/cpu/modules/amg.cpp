#include "cpu/module.hpp"
#include "cpu/tuned/sparse.hpp"
#include "kernels/amg/list.hpp"

namespace wavelane::cpu {

template const Launcher* launchers<kernels::Module::amg>();

}  // namespace wavelane::cpu
