#pragma once

#include "workloads/electrode/cell.hpp"

namespace wavelane::electrode {

/// Items on a device, sorted by their keys.
template <class Item>
struct Bins {
    Buffer<Offset> starts;  ///< Of each bin, and where the last ends.
    Buffer<Item> items;
    Index count = 0;  ///< Of the items whose key was not negative.

    static Bins sort(Executor& device, const Buffer<Item>& unsorted, const Buffer<Index>& keys,
                     Index bins) {
        using namespace kernels::electrode;
        const auto count = static_cast<Index>(keys.size());
        Bins sorted{Buffer<Offset>::zeros(device, Offset{bins} + 1), Buffer<Item>(device, count)};
        Offset* starts = sorted.starts.data();
        const Buffer<Index> arrivals(device, count);
        const Buffer<Index> members(device, count);
        device.launch(count, CountBins{keys.data(), starts, arrivals.data()});
        sorted.count = static_cast<Index>(device.scan(starts, bins));
        device.launch(count, ListBins{keys.data(), starts, arrivals.data(), members.data()});
        device.launch(count, FillBins<Item>{keys.data(), starts, members.data(), unsorted.data(),
                                            sorted.items.data()});
        return sorted;
    }
};

}  // namespace wavelane::electrode
