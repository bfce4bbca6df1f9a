#pragma once

#include <string>
#include <string_view>

#include "command.hpp"

namespace wavelane::cli {

/// The message for a command line that `program` has refused with `complaint`.
std::string explain_usage_error(const CLI::App& program, std::string_view complaint);

}  // namespace wavelane::cli
