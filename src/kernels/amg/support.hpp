#pragma once

// The pattern of Pᵀ: count, place in any order, then sort, so that the result is repeatable.

#include "kernels/amg/prolongator.hpp"
#include "kernels/atomic.hpp"

namespace wavelane::kernels {

struct CountSupport {
    static constexpr const char* name = "count-support";
    static constexpr Shape shape = Shape::index;
    const Sources* sources;
    Offset* counts;

    HOST_DEVICE void operator()(Index node) const {
        const Sources own = sources[node];
        for (const Index aggregate : own.aggregates) {
            if (aggregate != left_out) {
                atomic_add(counts + aggregate, 1);
            }
        }
    }
    static Cost cost(Index n) { return per_item(n, sizeof(Sources)); }
};

struct PlaceSupport {
    static constexpr const char* name = "place-support";
    static constexpr Shape shape = Shape::index;
    const Sources* sources;
    Offset* cursors;
    Index* support;

    HOST_DEVICE void operator()(Index node) const {
        const Sources own = sources[node];
        for (const Index aggregate : own.aggregates) {
            if (aggregate != left_out) {
                support[atomic_add(cursors + aggregate, 1)] = node;
            }
        }
    }
    static Cost cost(Index n) { return per_item(n, 2 * sizeof(Sources)); }
};

/// Several lanes sort a short list by counting the smaller entries. Otherwise one lane runs Shell's
/// sort with Knuth's gaps, after a check, since on a CPU most lists arrive in order.
struct SortSupport {
    static constexpr const char* name = "sort-support";
    static constexpr Shape shape = Shape::group;
    static constexpr int lanes = 32;
    static constexpr Index short_list = 1024;
    const Offset* offsets;
    Offset entries;
    Index* support;

    template <class Group>
    HOST_DEVICE void operator()(const Group& group, Index aggregate) const {
        Index* list = support + offsets[aggregate];
        const auto length = static_cast<Index>(offsets[aggregate + 1] - offsets[aggregate]);
        if (group.size() == 1 || length > short_list) {
            if (group.lane() == 0) {
                shell_sort(list, length);
            }
            return;
        }
        auto* copy = static_cast<Index*>(group.scratch());
        for (Index k = group.lane(); k < length; k += group.size()) {
            copy[k] = list[k];
        }
        group.sync();
        for (Index k = group.lane(); k < length; k += group.size()) {
            Index rank = 0;
            for (Index other = 0; other < length; ++other) {
                rank += copy[other] < copy[k] ? 1 : 0;
            }
            list[rank] = copy[k];
        }
    }
    static std::size_t scratch_bytes() { return short_list * sizeof(Index); }

    HOST_DEVICE static void shell_sort(Index* list, Index length) {
        bool sorted = true;
        for (Index k = 1; k < length; ++k) {
            sorted &= list[k - 1] < list[k];
        }
        Index gap = sorted ? 0 : 1;
        while (!sorted && gap < length / 9) {
            gap = 3 * gap + 1;
        }
        for (; gap > 0; gap /= 3) {
            for (Index k = gap; k < length; ++k) {
                const Index node = list[k];
                Index place = k;
                for (; place >= gap && list[place - gap] > node; place -= gap) {
                    list[place] = list[place - gap];
                }
                list[place] = node;
            }
        }
    }
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, 8) + Cost{4 * static_cast<double>(entries)};
    }
};

}  // namespace wavelane::kernels
