#include "cpu/memory.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstdint>
#include <new>

namespace wavelane::cpu {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;
constexpr std::size_t mapped_from = huge_page / 2;
constexpr std::align_val_t cache_line{64};

/// Arrays that all start on a huge page would meet in the same cache sets, so they are staggered.
constexpr std::size_t stagger = 4096 + 320;
constexpr std::size_t stagger_count = 16;

std::size_t mapped_bytes(std::size_t used) {
    return (used + huge_page - 1) / huge_page * huge_page;
}

}  // namespace

void* allocate(std::size_t bytes) noexcept {
    if (bytes < mapped_from) {
        return operator new(bytes, cache_line, std::nothrow);
    }
    static std::atomic<std::size_t> allocations;
    const std::size_t lead = allocations++ % stagger_count * stagger;
    const std::size_t length = mapped_bytes(lead + bytes);
    void* mapping = mmap(nullptr, length + huge_page, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) {
        return nullptr;
    }
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(mapping) % huge_page;
    char* start = static_cast<char*>(mapping) + skipped;
    munmap(mapping, skipped);
    munmap(start + length, huge_page - skipped);
    madvise(start, length, MADV_HUGEPAGE);
    return start + lead;
}

void release(void* memory, std::size_t bytes) noexcept {
    if (bytes < mapped_from) {
        operator delete(memory, cache_line);
        return;
    }
    const std::size_t lead = reinterpret_cast<std::uintptr_t>(memory) % huge_page;
    munmap(static_cast<char*>(memory) - lead, mapped_bytes(lead + bytes));
}

}  // namespace wavelane::cpu
