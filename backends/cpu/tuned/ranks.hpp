#pragma once

#include <cstring>

#include "wavelane/matrix.hpp"

namespace wavelane::cpu {

/// The ranks of 4 × Vectors keys from `first` on. They are counted at once in registers, with no
/// branch that depends on a key.
template <int Vectors>
[[gnu::always_inline]] inline void rank_some(const Index* keys, Index count, Index first,
                                             Index* ranks) {
    using Four [[gnu::vector_size(16)]] = Index;
    Four own[Vectors];
    Four smaller[Vectors] = {};
    std::memcpy(own, keys + first, sizeof(own));
    for (Index k = 0; k < count; ++k) {
        const Four key = Four{} + keys[k];
        for (int v = 0; v < Vectors; ++v) {
            smaller[v] -= own[v] > key;
        }
    }
    std::memcpy(ranks + first, smaller, sizeof(smaller));
}

inline constexpr Index rank_padding = 16;

/// The places that distinct keys take in ascending order, in time quadratic in their count. Both
/// arrays need `rank_padding` spare places.
[[gnu::always_inline]] inline void rank_keys(const Index* keys, Index count, Index* ranks) {
    Index first = 0;
    for (; count - first > rank_padding / 2; first += rank_padding) {
        rank_some<rank_padding / 4>(keys, count, first, ranks);
    }
    if (first < count) {
        rank_some<rank_padding / 8>(keys, count, first, ranks);
    }
}

}  // namespace wavelane::cpu
