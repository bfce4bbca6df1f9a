#pragma once

#include <vector>

#include "kernels/hpcg/list.hpp"
#include "sparse/device_csr.hpp"
#include "wavelane/hpcg.hpp"

namespace wavelane::hpcg {

using device::Buffer;

/// One level in natural order.
struct Level {
    kernels::GridBox box;
    sparse::DeviceCsr matrix;
    Buffer<double> b;        ///< The row sums at first.
    Buffer<Index> injected;  ///< The row under each point of the next level.

    void move_to(device::Executor& device);
};

/// The levels, finest first. Each is generated anew on a grid of half the size.
using Problem = std::vector<Level>;

Problem generate_problem(device::Executor& builder, const HpcgGrid& grid);

}  // namespace wavelane::hpcg
