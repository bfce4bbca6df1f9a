#pragma once

#include "comm/communicator.hpp"
#include "device/buffer.hpp"
#include "kernels/sparse/list.hpp"

namespace wavelane::sparse {

using device::Buffer;

/// Where an algorithm runs. Both must outlive everything that is built on them.
struct Context {
    device::Executor& device;
    comm::Communicator& comm;

    [[nodiscard]] Context builder() const { return {device.builder(), comm}; }
};

}  // namespace wavelane::sparse
