#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "support/invocation.hpp"

namespace wavelane::tools {

using Json = nlohmann::ordered_json;

/// The keys that every command reports. Collective.
Json common_json(const CommonFlags& flags, const Device& device);

/// One line of valid JSON: bytes that are not UTF-8 become U+FFFD, and non-finite numbers null.
std::string json_text(const Json& value);

}  // namespace wavelane::tools
