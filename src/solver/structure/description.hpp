#pragma once

#include <string>

#include "solver/prepared_system.hpp"

namespace wavelane::solver {

/// What was found of a system's structure, in one line. Empty for a single field.
std::string structure_of(const PreparedSystem& system);

}  // namespace wavelane::solver
