#pragma once

#include <vector>

#include "wavelane/solver.hpp"

namespace wavelane::solver {

/// What a caller has said of a system's structure. It overrides what the matrix shows.
struct StructureHints {
    /// Whether to look for a structure at all. Given fields count in the stopping test regardless.
    bool searches = false;
    std::vector<int> fields;  ///< Of this rank's rows; empty if none were given.
    bool one_field = false;
    int block_size = 0;
    bool has_modes = false;  ///< A near-null space, or the coordinates of whole nodes.
    /// Coordinates that do not come in whole nodes: of each row, or of each node where some nodes
    /// lack components.
    Vectors points;
    /// `schur` and `cpr` take the last field or the first component if nothing else shows.
    Preconditioner wanted = Preconditioner::automatic;
};

}  // namespace wavelane::solver
