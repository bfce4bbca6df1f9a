#pragma once

#include <cstddef>

namespace wavelane::cpu {

/// Asks for what follows `Count` items of a stream. The second-level cache can wait for many more
/// lines than the first, so it is asked well before.
template <int Count = 1, class T>
[[gnu::always_inline]] inline void fetch_ahead(const T* stream) {
    constexpr std::size_t line = 64;
    constexpr std::size_t far = 16 * 1024;
    constexpr std::size_t near = 2 * 1024;
    const auto* bytes = reinterpret_cast<const char*>(stream);
    for (std::size_t k = 0; k < Count * sizeof(T); k += line) {
        __builtin_prefetch(bytes + k + far, 0, 1);
        __builtin_prefetch(bytes + k + near);
    }
}

}  // namespace wavelane::cpu
