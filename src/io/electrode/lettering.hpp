#pragma once

// The few signs that label a picture of charges, each of 5 × 7 dots.

#include <array>
#include <cstdint>
#include <string_view>

#include "io/png.hpp"

namespace wavelane::io {

inline constexpr int dot_side = 2;
inline constexpr int letter_height = 7 * dot_side;
inline constexpr int letter_pitch = 6 * dot_side;

inline int width_of(std::string_view text) {
    return static_cast<int>(text.size()) * letter_pitch;
}

/// A sign that it does not know is left blank, and ^ stands for a raised 2.
inline void draw_text(Picture& picture, int left, int bottom, std::string_view text) {
    constexpr std::string_view signs = "0123456789+-.:/enmV^";
    // A sign's rows from the top, with its leftmost dot in bit 4.
    constexpr std::array<std::array<std::uint8_t, 7>, signs.size()> dots{{
        {14, 17, 17, 17, 17, 17, 14}, {4, 12, 4, 4, 4, 4, 14},    {14, 17, 1, 2, 4, 8, 31},
        {30, 1, 1, 14, 1, 1, 30},     {2, 6, 10, 18, 31, 2, 2},   {31, 16, 30, 1, 1, 17, 14},
        {6, 8, 16, 30, 17, 17, 14},   {31, 1, 2, 4, 8, 8, 8},     {14, 17, 17, 14, 17, 17, 14},
        {14, 17, 17, 15, 1, 2, 12},   {0, 4, 4, 31, 4, 4, 0},     {0, 0, 0, 31, 0, 0, 0},
        {0, 0, 0, 0, 0, 12, 12},      {0, 12, 12, 0, 12, 12, 0},  {1, 1, 2, 4, 8, 16, 16},
        {0, 0, 14, 17, 31, 16, 14},   {0, 0, 30, 17, 17, 17, 17}, {0, 0, 26, 21, 21, 21, 21},
        {17, 17, 17, 17, 10, 10, 4},  {24, 4, 8, 28, 0, 0, 0},
    }};
    for (int column = 0; column < width_of(text) && left + column < picture.width; ++column) {
        const std::size_t sign = signs.find(text[column / letter_pitch]);
        const int bit = 16 >> (column % letter_pitch / dot_side);
        for (int row = 0; row < letter_height && sign != std::string_view::npos; ++row) {
            if ((dots[sign][6 - row / dot_side] & bit) != 0) {
                picture.at(left + column, bottom + row) = {32, 32, 32};
            }
        }
    }
}

}  // namespace wavelane::io
