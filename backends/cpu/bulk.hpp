#pragma once

// What a backend does to whole arrays, shared among threads as a launch is. The thread that will
// work on a page is then also the first to touch it.

#include <cstddef>

#include "cpu/threads.hpp"
#include "wavelane/matrix.hpp"

namespace wavelane::cpu {

void zero_bytes(Threads& threads, void* memory, std::size_t bytes);
void copy_bytes(Threads& threads, void* to, const void* from, std::size_t bytes);
/// As device::Backend::scan.
void scan_counts(Threads& threads, Offset* counts, Index n);

}  // namespace wavelane::cpu
