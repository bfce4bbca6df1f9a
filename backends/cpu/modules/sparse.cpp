#include "cpu/tuned/sparse.hpp"
#include "cpu/module.hpp"
#include "kernels/sparse/list.hpp"

namespace wavelane::cpu {

template const Launcher* launchers<kernels::Module::sparse>();

}  // namespace wavelane::cpu
