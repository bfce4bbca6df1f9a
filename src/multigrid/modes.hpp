#pragma once

#include <string>
#include <vector>

#include "wavelane/solver.hpp"

namespace wavelane::multigrid {

struct HostModes {
    int block = 1;
    Vectors modes;  ///< Empty for the constant vector.
};

/// The near-null space that the options ask for, moved out of them. Throws InputError if they do
/// not fit each other or a matrix of so many rows.
HostModes take_modes(MultigridOptions& options, Index rows, std::vector<std::string>& warnings);

}  // namespace wavelane::multigrid
