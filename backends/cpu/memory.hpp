#pragma once

#include <cstddef>

namespace wavelane::cpu {

/// Page faults would take much of a set-up's time. So large blocks ask for huge pages, and the
/// pages of a released block are moved into the next one, whatever its size.
class MemoryPool {
public:
    MemoryPool() = default;
    MemoryPool(const MemoryPool&) = delete;
    MemoryPool& operator=(const MemoryPool&) = delete;
    ~MemoryPool();

    /// Memory on a cache line's boundary, or null.
    void* allocate(std::size_t bytes) noexcept;
    void release(void* memory, std::size_t bytes) noexcept;
    void drop_spare_pages() noexcept;

private:
    /// A released huge page holds the address of the one released before it.
    struct SparePage {
        SparePage* next;
    };
    /// Gives back spare pages for memory that cannot reuse them, so that they never raise the peak.
    void make_way_for(std::size_t bytes) noexcept;

    SparePage* spare_ = nullptr;
    std::ptrdiff_t owed_bytes_ = 0;
    std::size_t allocations_ = 0;
    std::size_t mapped_pages_ =
        0;  ///< Of blocks in use. When none is left, the spare pages go too.
};

}  // namespace wavelane::cpu
