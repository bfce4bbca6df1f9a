#pragma once

#include <fast_float/fast_float.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include "io/binary.hpp"

namespace wavelane::io {

/// A line "row column value" as programs write it, which is nearly every line of a large file.
struct PlainEntry {
    std::int64_t row = 0;
    std::int64_t column = 0;
    double value = 0;
    std::size_t length = 0;  ///< Of the line, up to its line feed.
};

/// Reads up to eight digits at once and steps over them; -1 if there is none. Eight bytes must be
/// readable.
inline std::int64_t take_digits(const char*& position) {
    constexpr std::uint64_t every_byte = 0x0101010101010101;
    std::uint64_t bytes =
        decode<std::uint64_t>({position, 8}, std::endian::little) ^ '0' * every_byte;
    const std::uint64_t above_nine =
        (bytes | (bytes + (0x7f - 9) * every_byte)) & 0x80 * every_byte;
    const int count = std::countr_zero(above_nine) / 8;
    if (count == 0) {
        return -1;
    }
    position += count;
    // Pad with leading zeros, then merge neighbours into pairs, fours and the eight.
    bytes <<= 8 * (8 - count);
    bytes = (bytes * 10 + (bytes >> 8)) & 0x00ff00ff00ff00ff;
    bytes = (bytes * 100 + (bytes >> 16)) & 0x0000ffff0000ffff;
    return static_cast<std::uint32_t>(bytes * 10'000 + (bytes >> 32));
}

/// Parses the line at the start of `text` in one pass, without looking for its end first. Gives
/// nothing for any line that is not plain, and near the end of `text`.
inline std::optional<PlainEntry> parse_plain_entry(std::string_view text) {
    constexpr std::size_t room_for_integers = 32;
    if (text.size() < room_for_integers) {
        return std::nullopt;
    }
    PlainEntry entry;
    const char* position = text.data();
    const char* end = text.data() + text.size() - 1;
    entry.row = take_digits(position);
    if (*position++ != ' ') {
        return std::nullopt;
    }
    entry.column = take_digits(position);
    if (*position++ != ' ') {
        return std::nullopt;
    }
    position += *position == ' ' ? 1 : 0;  // Some writers keep a place for the sign.

    const char* value_start = position;
    const bool is_negative = *position == '-';
    position += is_negative ? 1 : 0;
    if (const std::int64_t whole = take_digits(position); whole >= 0 && *position == '\n') {
        entry.value = is_negative ? -static_cast<double>(whole) : static_cast<double>(whole);
    } else {
        const auto [stop, error] = fast_float::from_chars(value_start, end, entry.value);
        position = stop + (stop != end && *stop == '\r' ? 1 : 0);
        if (error != std::errc() || *position != '\n' || !std::isfinite(entry.value)) {
            return std::nullopt;
        }
    }
    entry.length = static_cast<std::size_t>(position - text.data());
    return entry;
}

}  // namespace wavelane::io
