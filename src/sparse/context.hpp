#pragma once

#include "comm/exchange.hpp"
#include "device/buffer.hpp"
#include "kernels/sparse/list.hpp"

namespace wavelane::sparse {

using device::Buffer;

/// Where an algorithm runs. Both must outlive everything that is built on them.
struct Context {
    device::Executor& device;
    const comm::Communicator& comm;

    [[nodiscard]] Context builder() const { return {device.builder(), comm}; }

    /// Replaces values on the device by their sums over the ranks.
    void sum(double* values, Offset count = 1) const {
        comm::sum_on_device(device, comm, values, count);
    }

    /// As Executor::record. Several ranks talk between their launches, which cannot be replayed.
    [[nodiscard]] std::function<void()> record(std::function<void()> launches) const {
        return comm.alone() ? device.record(std::move(launches)) : launches;
    }
};

}  // namespace wavelane::sparse
