#pragma once

#include <cstdint>
#include <random>

namespace wavelane::generators {

/// A whole number from 0 to `count` - 1. The standard fixes this engine's output, but not that of
/// its distributions or of std::shuffle.
inline std::int64_t random_below(std::int64_t count, std::mt19937_64& engine) {
    return static_cast<std::int64_t>(engine() % count);
}

}  // namespace wavelane::generators
