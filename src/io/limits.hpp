#pragma once

#include <cstddef>
#include <cstdint>

namespace wavelane::io {

// docs/files.md states these limits and wavelane::max_rows.

inline constexpr std::int64_t max_entries = 1'000'000'000'000;
inline constexpr std::size_t max_line_bytes = std::size_t{64} << 20;

// Sparse formats take no room in the file for what is zero, so a few bytes could otherwise ask for
// gigabytes of memory.
inline constexpr std::int64_t max_rows_beyond_entries = 1'000'000;
inline constexpr std::int64_t max_implied_zeros = 10'000'000;
inline constexpr std::int64_t max_implied_zeros_per_known_row = 64;

/// The product of two sizes that a header claims, or a count that no file reaches if that is less.
constexpr std::int64_t capped_product(std::int64_t a, std::int64_t b) {
    constexpr std::int64_t cap = std::int64_t{1} << 62;
    return b != 0 && a > cap / b ? cap : a * b;
}

}  // namespace wavelane::io
