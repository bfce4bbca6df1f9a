#pragma once

// What stands at the top of a page, and at the end of the text.

#include <string>
#include <vector>

#include "report/verdict.hpp"

namespace wavelane::report {

/// The verdicts in a sentence or two.
std::string headline(const std::vector<Verdict>& verdicts);

/// What a reader must know before trusting them, a sentence each.
std::vector<std::string> caveats(const Survey& survey);

}  // namespace wavelane::report
