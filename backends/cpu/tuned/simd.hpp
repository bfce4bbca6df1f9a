#pragma once

namespace wavelane::cpu {

/// The instruction set chosen for this CPU.
const char* simd_name();

}  // namespace wavelane::cpu
