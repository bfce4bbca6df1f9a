#pragma once

#include "direct/ordering/graph.hpp"

namespace wavelane::direct {

/// The elimination tree of an order, with its nodes numbered in postorder. That has the same fill
/// and the same pivots (Liu, 1990).
struct EliminationTree {
    EliminationTree(const Graph& graph, std::span<const Index> order);

    std::vector<Index> vertices;
    std::vector<Index> parents;  ///< The number of nodes for a root.
    std::vector<Index> borders;  ///< The rows of the factor below a node's own.
};

}  // namespace wavelane::direct
