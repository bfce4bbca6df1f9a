#pragma once

#include "kernels/kernel.hpp"

namespace wavelane::kernels {

/// Gathers the items that other ranks need. An item is `width` values; launched for the values.
template <class T>
struct PackHalo {
    static constexpr const char* name = "pack-halo";
    static constexpr Shape shape = Shape::index;
    const T* from;
    const Index* items;
    int width;
    T* to;

    HOST_DEVICE void operator()(Index i) const {
        to[i] = width == 1 ? from[items[i]] : from[Offset{items[i / width]} * width + i % width];
    }
    static Cost cost(Index n) { return per_item(n, 4 + 2 * sizeof(T)); }
};

}  // namespace wavelane::kernels
