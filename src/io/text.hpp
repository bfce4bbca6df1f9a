#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace wavelane::io {

inline constexpr std::string_view digits = "0123456789";

constexpr bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

constexpr std::string_view trimmed(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && is_blank(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

/// Removes the first blank-separated word from `text` and returns it; empty when there is none.
std::string_view take_word(std::string_view& text);

std::string lower_case(std::string_view text);

/// Bytes from a user's file, shortened, made printable and put in quotes for a message.
std::string quote(std::string_view text);

/// The number that all of `text` spells, in C's or Fortran's way. It may be NaN or infinite.
std::optional<double> parse_real(std::string_view text);

}  // namespace wavelane::io
