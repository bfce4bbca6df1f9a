#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <vector>

namespace wavelane::io {

using Colour = std::array<std::uint8_t, 3>;

/// From black through red to pale yellow, ever lighter, as `share` goes from 0 to 1.
Colour heat_colour(double share);

/// From blue through white to red, as `share` goes from -1 to 1.
Colour signed_colour(double share);

struct Picture {
    Picture(int columns, int rows, Colour background = {255, 255, 255})
        : width(columns), height(rows), pixels(std::size_t{1} * columns * rows, background) {}

    /// Row 0 is at the bottom, as in a plot.
    Colour& at(int column, int row) {
        return pixels[std::size_t{1} * (height - 1 - row) * width + column];
    }

    int width;
    int height;
    std::vector<Colour> pixels;
};

/// Writes the file whole or not at all. Throws OutputError.
void write_png(const std::filesystem::path& path, const Picture& picture);

}  // namespace wavelane::io
