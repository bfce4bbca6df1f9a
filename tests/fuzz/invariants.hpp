#pragma once

// What the rest of the library may assume of whatever a reader accepts.

#include "wavelane/electrode_files.hpp"
#include "wavelane/heat.hpp"
#include "wavelane/problem.hpp"

namespace wavelane::fuzz {

/// Throws std::logic_error unless `holds`.
void require(bool holds, const char* promise);

void check(const Vectors& vectors);
void check(const Problem& problem);
void check(const Mesh& mesh);
void check(const ElectrodeInput& input);

}  // namespace wavelane::fuzz
