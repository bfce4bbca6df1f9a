#pragma once

// The words around the opening table.

#include <string>
#include <vector>

#include "report/verdict.hpp"

namespace wavelane::report {

/// Which device to take for whole jobs, in a few sentences.
std::vector<std::string> headline(const Survey& survey);

/// What a reader must know before trusting them, a sentence each.
std::vector<std::string> caveats(const Survey& survey);

}  // namespace wavelane::report
