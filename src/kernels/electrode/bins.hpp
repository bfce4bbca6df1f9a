#pragma once

// A counting sort that keeps the order of equal keys, so that later sums repeat. Items with a
// negative key are left out.

#include "kernels/atomic.hpp"

namespace wavelane::kernels::electrode {

struct CountBins {
    static constexpr const char* name = "count-bins";
    static constexpr Shape shape = Shape::index;
    static constexpr bool scatters = true;
    const Index* keys;
    Offset* counts;
    Index* arrivals;  ///< Each item's turn in its bin, which varies from run to run.

    HOST_DEVICE void operator()(Index i) const {
        if (keys[i] >= 0) {
            arrivals[i] = static_cast<Index>(atomic_add(counts + keys[i], 1));
        }
    }
    static Cost cost(Index n) { return per_item(n, 24); }
};

struct ListBins {
    static constexpr const char* name = "list-bins";
    static constexpr Shape shape = Shape::index;
    const Index* keys;
    const Offset* starts;
    const Index* arrivals;
    Index* members;

    HOST_DEVICE void operator()(Index i) const {
        if (keys[i] >= 0) {
            members[starts[keys[i]] + arrivals[i]] = i;
        }
    }
    static Cost cost(Index n) { return per_item(n, 20); }
};

/// An item goes after those members of its bin that have lower numbers.
template <class Item>
struct FillBins {
    static constexpr const char* name = "fill-bins";
    static constexpr Shape shape = Shape::index;
    const Index* keys;
    const Offset* starts;
    const Index* members;
    const Item* from;
    Item* to;

    HOST_DEVICE void operator()(Index i) const {
        if (keys[i] >= 0) {
            Offset place = starts[keys[i]];
            for (Offset other = place, end = starts[keys[i] + 1]; other < end; ++other) {
                place += members[other] < i ? 1 : 0;
            }
            to[place] = from[i];
        }
    }
    static Cost cost(Index n) { return per_item(n, 16 + 2 * sizeof(Item)); }
};

}  // namespace wavelane::kernels::electrode
