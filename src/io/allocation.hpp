#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace wavelane::io {

/// Reserves room on huge pages where the system has them: page faults otherwise cost more than
/// filling the array does.
template <typename T>
void reserve_large(std::vector<T>& array, std::size_t count) {
    constexpr std::size_t huge_page = std::size_t{2} << 20;
    if (count <= array.capacity()) {
        return;
    }
    std::vector<T> larger;
    larger.reserve(count);
    const std::size_t bytes = count * sizeof(T);
    if (bytes >= 2 * huge_page) {
        char* start = reinterpret_cast<char*>(larger.data());
        const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(start) % huge_page;
        madvise(start + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
    }
    larger.assign(array.begin(), array.end());
    array.swap(larger);
}

template <typename T>
void resize_large(std::vector<T>& array, std::size_t count) {
    reserve_large(array, count);
    array.resize(count);
}

/// The next capacity for a full array of `size` items that a file's header says will reach
/// `claimed`. It is at most four times what the data has proved, and ends on a true claim exactly.
inline std::size_t capacity_toward(std::size_t claimed, std::size_t size) {
    constexpr std::size_t smallest = 1024;
    std::size_t capacity = claimed > size ? claimed : 2 * size + 1;
    while (capacity / 4 > size && capacity / 4 > smallest) {
        capacity = (capacity + 3) / 4;
    }
    return capacity;
}

/// Appends one of `claimed` items without trusting the claim.
template <typename T>
void append_toward(std::int64_t claimed, std::vector<T>& array, T item) {
    if (array.size() == array.capacity()) [[unlikely]] {
        reserve_large(array, capacity_toward(static_cast<std::size_t>(claimed), array.size()));
    }
    array.push_back(item);
}

}  // namespace wavelane::io
