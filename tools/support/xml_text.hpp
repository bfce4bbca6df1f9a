#pragma once

#include <string>
#include <string_view>

namespace wavelane::tools {

/// Any bytes, as the text of an XML element. What XML cannot hold becomes U+FFFD.
std::string xml_text(std::string_view bytes);

}  // namespace wavelane::tools
