#pragma once

#include "cpu/launch.hpp"
#include "kernels/krylov/list.hpp"

namespace wavelane::cpu {

/// Gram-Schmidt on a piece of the vectors at a time, in loops that vectorise.
void launch_tuned(const Team& team, const kernels::GmresDots& kernel, Index n);
void launch_tuned(const Team& team, const kernels::GmresSubtract& kernel, Index n);
void launch_tuned(const Team& team, const kernels::GmresCombine& kernel, Index n);

}  // namespace wavelane::cpu
