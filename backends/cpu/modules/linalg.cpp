#include "cpu/module.hpp"
#include "cpu/tuned/sparse.hpp"
#include "kernels/linalg/list.hpp"

namespace wavelane::cpu {

template const Launcher* launchers<kernels::Module::linalg>();

}  // namespace wavelane::cpu
