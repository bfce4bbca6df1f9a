#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/atomic.hpp"

namespace wavelane::kernels {

/// Sums under keys, in a hash table with linear probing in a group's scratch memory. They are in
/// fixed point, so they do not depend on the order in which the lanes arrive.
struct HashedSums {
    static constexpr Index no_key = -1;

    std::int64_t* sums;
    std::int32_t* count;
    Index* keys;
    std::uint16_t* taken;  ///< The slots in use, in the order of their taking.
    int size;              ///< A power of two, and at least four times the lanes.

    HOST_DEVICE static std::size_t bytes(int size) { return 8 + std::size_t{14} * size; }

    HOST_DEVICE static HashedSums at(void* memory, int size) {
        auto* sums = static_cast<std::int64_t*>(memory);
        auto* count = reinterpret_cast<std::int32_t*>(sums + size);
        Index* keys = count + 2;
        return {sums, count, keys, reinterpret_cast<std::uint16_t*>(keys + size), size};
    }

    /// Every lane may take one more slot before it sees this count, and one slot must stay free.
    [[nodiscard]] HOST_DEVICE int most_keys() const { return size / 4 * 3 - 1; }
    [[nodiscard]] HOST_DEVICE bool overflowed() const { return atomic_load(count) > most_keys(); }

    template <class Group>
    HOST_DEVICE void clear(const Group& group) const {
        group.sync();
        for (int slot = group.lane(); slot < size; slot += group.size()) {
            keys[slot] = no_key;
            sums[slot] = 0;
        }
        if (group.lane() == 0) {
            *count = 0;
        }
        group.sync();
    }

    /// Once the table has overflowed, terms are lost.
    HOST_DEVICE void add(Index key, std::int64_t term) const {
        const auto mask = static_cast<std::uint32_t>(size - 1);
        for (std::uint32_t slot = (key * 0x9E3779B1U >> 16U) & mask;; slot = (slot + 1) & mask) {
            Index held = atomic_load(keys + slot);
            if (held == no_key) {
                if (overflowed()) {
                    return;
                }
                held = atomic_replace(keys + slot, no_key, key);
                if (held == no_key) {
                    taken[atomic_add(count, 1)] = static_cast<std::uint16_t>(slot);
                    held = key;
                }
            }
            if (held == key) {
                atomic_accumulate(sums + slot, term);
                return;
            }
        }
    }
};

}  // namespace wavelane::kernels
