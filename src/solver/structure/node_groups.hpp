#pragma once

// Nodes in any numbering, found on the host.

#include <span>
#include <vector>

#include "linalg/index_map.hpp"

namespace wavelane::solver {

/// A rank's rows by node, in the order of the nodes' first rows.
struct NodeGroups {
    std::vector<Index> starts{0};
    std::vector<Index> rows;

    [[nodiscard]] Index count() const { return static_cast<Index>(starts.size()) - 1; }
    [[nodiscard]] std::span<const Index> rows_of(Index node) const {
        return std::span(rows).subspan(starts[node], starts[node + 1] - starts[node]);
    }
    [[nodiscard]] int largest() const;
    /// Gives each row its node's values.
    [[nodiscard]] Vectors spread(const Vectors& of_nodes) const;
};

/// Rows with the same columns, up to `block` of them to a node (Ashcraft, 1995).
NodeGroups group_twins(const CsrView& matrix, int block);
/// Rows with the same coordinates.
NodeGroups group_by_points(const Vectors& points);

/// Collective. The component of each row of a solid, of at most three. If the rows of a whole node
/// come `in_order`, only the other nodes are left to match.
std::vector<Index> match_components(const CsrView& matrix, const linalg::IndexMap& map,
                                    const NodeGroups& groups, int block, bool in_order);
/// The same for cells, whose unknowns go by how many rows read them. That puts a pressure first.
std::vector<Index> rank_components(const CsrView& matrix, const NodeGroups& groups);

}  // namespace wavelane::solver
