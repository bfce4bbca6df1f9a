#pragma once

#include "comm/exchange.hpp"
#include "comm/ownership.hpp"
#include "device/buffer.hpp"
#include "kernels/comm/list.hpp"

namespace wavelane::comm {

/// Who sends which of its items to whom, so that each rank gets its ghosts: the items of others
/// that it needs.
struct HaloPattern {
    /// Collective. The ghosts' owners must ascend.
    static HaloPattern of(const Communicator& comm, const Ownership& ownership,
                          std::span<const GlobalIndex> ghosts);

    /// Collective. Takes the `width` values of each item of `sent`, and returns those of the
    /// ghosts.
    template <class T>
    [[nodiscard]] std::vector<T> trade(const Communicator& comm, const std::vector<T>& packed,
                                       int width = 1) const {
        std::vector<T> received(Offset{ghosts} * width);
        const std::size_t item_bytes = sizeof(T) * width;
        comm.finish(comm.start(messages_of(sends, item_bytes, packed.data()),
                               messages_of(receives, item_bytes, received.data())));
        return received;
    }

    std::vector<Index> sent;  ///< This rank's items, counted from its first, run after run.
    std::vector<Run> sends;
    std::vector<Run> receives;
    Index ghosts = 0;
};

/// Fetches ghosts into device memory. An item is `width` values of a type that PackHalo is listed
/// for: float, double and, in the set-up, Index.
class Halo {
public:
    Halo(device::Executor& device, const Communicator& comm, const HaloPattern& pattern)
        : device_(&device),
          sent_(device, std::span(pattern.sent)),
          exchange_(device, comm, pattern.sends, pattern.receives) {}

    /// Kernels launched before `finish` overlap the messages, and may write `owned`.
    template <class T>
    void start(const T* owned, T* ghosts, int width = 1) {
        const Offset values = sent_.size() * width;
        if (packed_.size() < values) {
            packed_ = {*device_, values};
        }
        T* packed = reinterpret_cast<T*>(packed_.data());
        if (values > 0) {
            device_->launch(static_cast<Index>(values),
                            kernels::PackHalo<T>{owned, sent_.data(), width, packed});
        }
        exchange_.start(packed, ghosts, width);
    }
    void finish() { exchange_.finish(); }

    template <class T>
    void fetch(const T* owned, T* ghosts, int width = 1) {
        start(owned, ghosts, width);
        finish();
    }

private:
    device::Executor* device_;
    device::Buffer<Index> sent_;
    device::Buffer<double> packed_;
    Exchange exchange_;
};

}  // namespace wavelane::comm
