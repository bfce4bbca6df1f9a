#pragma once

#include <map>

#include "linalg/index_map.hpp"

namespace wavelane::linalg {

/// The connected parts of a graph. Each rank numbers its own trees from zero in the order of their
/// first nodes, and the global numbers follow each other by rank.
struct SpanningForest {
    /// Collective. The links are on a device that runs set-up kernels.
    SpanningForest(device::Executor& device, const IndexMap& map, const kernels::Links& links);

    /// The lowest global number among the trees that links between ranks join to one of ours.
    [[nodiscard]] GlobalIndex part_of(Index tree) const {
        const auto found = joined.find(tree);
        return found != joined.end() ? found->second : first_tree + tree;
    }

    Buffer<Index> tree_of_node;
    /// The product of the links' ratios from each node to the first node of its part.
    Buffer<double> ratios;
    Index trees = 0;
    GlobalIndex first_tree = 0;
    std::map<Index, GlobalIndex> joined;  ///< The parts of the trees that reach other ranks.

private:
    void grow(device::Executor& device, const kernels::Links& links);
    void join_ranks(device::Executor& device, const IndexMap& map, const kernels::Links& links);
};

}  // namespace wavelane::linalg
