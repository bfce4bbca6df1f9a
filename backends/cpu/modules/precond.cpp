#include "cpu/module.hpp"
#include "cpu/tuned/sparse.hpp"
#include "kernels/precond/list.hpp"

namespace wavelane::cpu {

template const Launcher* launchers<kernels::Module::precond>();

}  // namespace wavelane::cpu
