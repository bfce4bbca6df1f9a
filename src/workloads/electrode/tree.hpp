#pragma once

// A k-d tree (Bentley, 1975) that is only an order of the atoms: each node is an aligned run whose
// length is a power of two. So a cluster is compact, and every 2ᵏth atom is an even sample.

#include <array>
#include <optional>

#include "workloads/electrode/cell.hpp"

namespace wavelane::electrode {

/// The sites' numbers, in the order of their tree.
std::vector<Index> tree_order(std::span<const Site> sites);

/// Two atoms that are closer than `limit`, if there are any.
std::optional<std::array<Index, 2>> find_close_pair(const Cell& cell, double limit);

/// The columns of kernels::electrode::FactorStencils. The atoms are ordered from the coarsest
/// sample to the finest, and each cluster of a sample takes the nearest atoms that come before it.
/// A rank gets its share of the clusters of each sample.
std::vector<Index> find_stencils(const Cell& cell, int rank, int ranks);

}  // namespace wavelane::electrode
