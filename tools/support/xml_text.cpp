#include "support/xml_text.hpp"

#include "support/json_output.hpp"

namespace wavelane::tools {

std::string xml_text(std::string_view bytes) {
    // The JSON writer mends broken UTF-8.
    const auto utf8 = Json::parse(json_text(bytes)).get<std::string>();
    std::string escaped;
    for (std::string_view rest = utf8; !rest.empty();) {
        const char next = rest.front();
        const bool noncharacter = rest.starts_with("\uFFFE") || rest.starts_with("\uFFFF");
        if (noncharacter || static_cast<unsigned char>(next) < ' ') {
            escaped += "\uFFFD";
        } else if (next == '&') {
            escaped += "&amp;";
        } else if (next == '<') {
            escaped += "&lt;";
        } else if (next == '>') {
            escaped += "&gt;";
        } else {
            escaped += next;
        }
        rest.remove_prefix(noncharacter ? 3 : 1);
    }
    return escaped;
}

}  // namespace wavelane::tools
