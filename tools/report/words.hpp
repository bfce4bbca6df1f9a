#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wavelane::report {

/// Three digits and an SI prefix, such as "12.3 ms". Seconds are never "ks".
std::string quantity(double value, std::string_view unit);

/// "1.25×", "87.4×", "1,237×"
std::string times(double factor);

/// "93 %"
std::string percent(double fraction);

/// The parts that are not empty.
std::string joined(const std::vector<std::string>& parts, std::string_view separator);

/// Without line breaks, or anything else that would steer a terminal.
std::string one_line(std::string_view text);

/// Code points, which is near enough to a width.
std::size_t letter_count(std::string_view text);

/// At most `letters` long, ending in "…" if it was cut.
std::string clipped(std::string_view text, std::size_t letters);

/// One line, as the text of an HTML or SVG element. Never for an attribute.
std::string markup_text(std::string_view text);

}  // namespace wavelane::report
