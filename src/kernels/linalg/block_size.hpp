#pragma once

namespace wavelane::kernels {

/// The most unknowns to a node. Kernels size their private arrays by it.
inline constexpr int max_block_size = 12;

}  // namespace wavelane::kernels
