#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wavelane::tools {

std::string lower_case(std::string_view text);

/// " Did you mean 'x'?" for the candidate closest to `word`, or nothing if none is close.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace wavelane::tools
