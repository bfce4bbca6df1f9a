#pragma once

#include <span>
#include <string>

#include "wavelane/matrix.hpp"

namespace wavelane::io {

/// What keeps a level from fitting under one of `finer_rows` rows.
struct LevelFault {
    char matrix = 0;  ///< 'A', 'P' or 'R'; 0 if all is well.
    std::string cause;
};

LevelFault find_fault(const CoarseLevel& level, Index finer_rows);

/// Throws InputError unless the levels are well formed, and fit each other and the matrix.
void check_levels(std::span<const CoarseLevel> levels, Index rows);

}  // namespace wavelane::io
