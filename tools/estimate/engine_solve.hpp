#pragma once

#include "estimate/model.hpp"
#include "estimate/solve_count.hpp"

namespace wavelane::tools {

/// The work of a counted solve on the RTL engines. Only the given matrix is read entry by entry;
/// the coarse levels are known by their sizes.
BoardWork solve_on_engines(const CsrView& matrix, const SolveCount& count, const Board& board);

}  // namespace wavelane::tools
