#include "cpu/memory.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <new>
#include <utility>

namespace wavelane::cpu {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;
constexpr std::size_t mapped_from = huge_page / 2;
constexpr std::align_val_t cache_line{64};

/// Arrays that all start on a huge page would meet in the same cache sets, so they are staggered.
constexpr std::size_t stagger = 4096 + 320;
constexpr std::size_t stagger_count = 16;

/// Each moved page is a mapping of its own, and Linux allows a process about 65,000.
constexpr std::size_t most_moved_pages = 8192;

std::size_t mapped_bytes(std::size_t used) {
    return (used + huge_page - 1) / huge_page * huge_page;
}

/// The pages that are wholly used. The rest of a block stays in small pages.
std::size_t huge_bytes(std::size_t used) {
    return used / huge_page * huge_page;
}

bool is_resident(char* page) {
    unsigned char state = 0;
    return mincore(page, 1, &state) == 0 && (state & 1U) != 0;
}

}  // namespace

MemoryPool::~MemoryPool() {
    drop_spare_pages();
}

void MemoryPool::drop_spare_pages() noexcept {
    while (spare_ != nullptr) {
        munmap(std::exchange(spare_, spare_->next), huge_page);
    }
}

void MemoryPool::make_way_for(std::size_t bytes) noexcept {
    owed_bytes_ = spare_ != nullptr ? owed_bytes_ + static_cast<std::ptrdiff_t>(bytes) : 0;
    for (; owed_bytes_ > 0 && spare_ != nullptr; owed_bytes_ -= std::ptrdiff_t{huge_page}) {
        munmap(std::exchange(spare_, spare_->next), huge_page);
    }
}

void* MemoryPool::allocate(std::size_t bytes) noexcept {
    if (bytes < mapped_from) {
        make_way_for(bytes);
        return operator new(bytes, cache_line, std::nothrow);
    }
    const std::size_t lead = allocations_++ % stagger_count * stagger;
    const std::size_t length = mapped_bytes(lead + bytes);
    void* mapping = mmap(nullptr, length + huge_page, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) {
        const bool try_again = spare_ != nullptr;
        drop_spare_pages();
        return try_again ? allocate(bytes) : nullptr;
    }
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(mapping) % huge_page;
    char* start = static_cast<char*>(mapping) + skipped;
    munmap(mapping, skipped);
    munmap(start + length, huge_page - skipped);
    const std::size_t huge = huge_bytes(lead + bytes);
    madvise(start, huge, MADV_HUGEPAGE);
    for (char* page = start; page < start + huge && spare_ != nullptr; page += huge_page) {
        SparePage* old = std::exchange(spare_, spare_->next);
        if (mremap(old, huge_page, huge_page, MREMAP_MAYMOVE | MREMAP_FIXED, page) == MAP_FAILED) {
            munmap(old, huge_page);
            munmap(start, length);
            return nullptr;
        }
    }
    make_way_for(lead + bytes - huge);
    mapped_pages_ += length / huge_page;
    return start + lead;
}

void MemoryPool::release(void* memory, std::size_t bytes) noexcept {
    if (bytes < mapped_from) {
        operator delete(memory, cache_line);
        return;
    }
    const std::size_t lead = reinterpret_cast<std::uintptr_t>(memory) % huge_page;
    char* page = static_cast<char*>(memory) - lead;
    char* const huge_end = page + huge_bytes(lead + bytes);
    char* const end = page + mapped_bytes(lead + bytes);
    const bool keep = mapped_pages_ <= most_moved_pages;
    mapped_pages_ -= (end - page) / huge_page;
    for (; keep && page < huge_end && is_resident(page); page += huge_page) {
        spare_ = new (page) SparePage{spare_};
    }
    munmap(page, end - page);
    if (mapped_pages_ == 0) {
        drop_spare_pages();
    }
}

}  // namespace wavelane::cpu
