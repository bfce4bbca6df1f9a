#pragma once

#include "comm/exchange.hpp"
#include "device/buffer.hpp"
#include "kernels/linalg/list.hpp"

namespace wavelane::linalg {

using device::Buffer;

/// Where an algorithm runs. The device must outlive everything that is built on it.
struct Context {
    device::Executor& device;
    comm::Communicator comm;

    [[nodiscard]] Context builder() const { return {device.builder(), comm}; }

    /// Replaces values on the device by their sums over the ranks.
    void sum(double* values, Offset count = 1) const {
        comm::sum_on_device(device, comm, values, count);
    }

    /// Launches a reduction, and waits for its result over all ranks.
    template <class Kernel>
    [[nodiscard]] typename Kernel::Value reduce(Index n, const Kernel& kernel) const {
        const typename Kernel::Value own = device.reduce(n, kernel);
        if constexpr (std::is_base_of_v<kernels::Summing, Kernel>) {
            return comm.sum(own);
        } else if constexpr (std::is_base_of_v<kernels::Maximizing, Kernel>) {
            return comm.largest(own);
        } else {
            const auto all = comm.all_gather(own);
            return std::accumulate(all.begin() + 1, all.end(), all.front(), Kernel::join);
        }
    }

    /// As Executor::record. Several ranks talk between their launches, which cannot be replayed.
    [[nodiscard]] std::function<void()> record(std::function<void()> launches) const {
        return comm.alone() ? device.record(std::move(launches)) : launches;
    }
};

}  // namespace wavelane::linalg
