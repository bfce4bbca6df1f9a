#pragma once

// Which rank does what part of the direct sums.

#include <array>

#include "workloads/electrode/share.hpp"

namespace wavelane::electrode {

struct Ewald;

struct Division {
    Share short_range;  ///< Of the atoms.
    Share zero_wave;    ///< Of the atoms.
    Share waves;        ///< Of the modes.
    /// The ranks that were given to each of those kernels; zeros if every rank runs all three.
    std::array<int, 3> kernel_ranks{};
};

/// Every rank has a share of each kernel.
Division divide_evenly(const comm::Communicator& comm, const Cell& cell, const Ewald& ewald);

/// Each kernel gets whole ranks, in proportion to its arithmetic (Prouveur, Haefele, Kenter and
/// Voss, 2023). There must be a rank for each.
Division divide_by_kernel(const comm::Communicator& comm, const Cell& cell, const Ewald& ewald);

}  // namespace wavelane::electrode
