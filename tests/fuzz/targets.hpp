#pragma once

#include <span>
#include <string_view>

namespace wavelane::fuzz {

/// Gives any bytes to one reader. It writes them to files in the working folder, which should be
/// one of its own.
struct Target {
    std::string_view name;  ///< Also that of its folder of seeds.
    /// Returns if the reader accepts the bytes, and throws InputError if it refuses them. Any other
    /// exception is a fault, such as an accepted result that breaks a promise of its type.
    void (*read)(std::string_view bytes);
};

std::span<const Target> targets();

}  // namespace wavelane::fuzz
