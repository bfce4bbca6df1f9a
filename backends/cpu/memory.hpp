#pragma once

#include <cstddef>

namespace wavelane::cpu {

/// Memory on a cache line's boundary, or null. Large blocks ask for huge pages, since page faults
/// would otherwise take much of a set-up's time, and go back to the system when released.
void* allocate(std::size_t bytes) noexcept;
void release(void* memory, std::size_t bytes) noexcept;

}  // namespace wavelane::cpu
