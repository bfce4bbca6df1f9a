#include "report/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "support/text_output.hpp"
#include "support/xml_text.hpp"

namespace wavelane::report {
namespace {

std::string three_digits(double value) {
    if (value >= 1e9 || (value > 0 && value < 0.9995)) {
        return fmt::format("{:#.3g}", value);
    }
    return value >= 99.95 ? tools::format_count(std::llround(value))
                          : fmt::format("{:.{}f}", value, value >= 9.995 ? 1 : 2);
}

bool starts_letter(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0) != 0x80;
}

}  // namespace

std::string quantity(double value, std::string_view unit) {
    constexpr std::array prefixes{"n", "µ", "m", "", "k", "M", "G", "T"};
    const int largest = unit == "s" ? 0 : 4;
    // What rounds up to 1,000 takes the next prefix.
    const double thousands = value > 0 ? std::floor(std::log10(value / 0.9995) / 3) : 0;
    const int power = std::clamp(static_cast<int>(std::min(thousands, 9.0)), -3, largest);
    return fmt::format("{} {}{}", three_digits(value / std::pow(1e3, power)),
                       prefixes.at(power + 3), unit);
}

std::string times(double factor) {
    return three_digits(factor) + "×";
}

std::string percent(double fraction) {
    if (fraction > 0 && fraction < 0.001) {
        return "<0.1\u00A0%";
    }
    return fmt::format("{:.{}f}\u00A0%", 100 * fraction, fraction > 0 && fraction < 0.0095 ? 1 : 0);
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
    std::string whole;
    for (const std::string& part : parts) {
        whole.append(whole.empty() || part.empty() ? "" : separator).append(part);
    }
    return whole;
}

std::string one_line(std::string_view text) {
    std::string line;
    for (std::size_t place = 0; place < text.size(); ++place) {
        const auto byte = static_cast<unsigned char>(text[place]);
        // U+0080 to U+009F are controls too.
        const bool is_wide_control = byte == 0xC2 && place + 1 < text.size() &&
                                     static_cast<unsigned char>(text[place + 1]) < 0xA0;
        line += byte < ' ' || byte == 0x7F || is_wide_control ? ' ' : text[place];
        place += is_wide_control ? 1 : 0;
    }
    return line;
}

std::size_t letter_count(std::string_view text) {
    return std::ranges::count_if(text, starts_letter);
}

std::string clipped(std::string_view text, std::size_t letters) {
    std::size_t seen = 0;
    std::size_t cut = 0;
    for (std::size_t place = 0; place < text.size(); ++place) {
        if (!starts_letter(text[place])) {
            continue;
        }
        if (++seen > letters) {
            return std::string(text.substr(0, cut)) + "…";
        }
        cut = place;
    }
    return std::string(text);
}

std::string markup_text(std::string_view text) {
    return tools::xml_text(one_line(text));
}

}  // namespace wavelane::report
