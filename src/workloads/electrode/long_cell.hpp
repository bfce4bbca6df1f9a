#pragma once

// The sparse inverse of a cell that is much longer than its shortest period. Beyond that period a
// charge and its images act as a line, and beyond the next as a sheet, so 1 / r is far too weak.

#include "workloads/electrode/cell.hpp"

namespace wavelane::electrode {

bool is_long(const Cell& cell);

/// Does on the host what kernels::electrode::FactorStencils does, with the images' potential added.
/// Returns the values, and replaces the gaps in `columns` by 0.
std::vector<float> factor_with_images(const Cell& cell, std::span<Index> columns);

}  // namespace wavelane::electrode
