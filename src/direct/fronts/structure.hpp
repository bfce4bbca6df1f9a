#pragma once

#include "direct/fronts/assembly_tree.hpp"

namespace wavelane::direct {

/// The rows of each front, and where its panels lie. Rows are numbered by their places in the order
/// of elimination.
struct FrontStructure {
    FrontStructure(const CompressedGraph& compressed, const AssemblyTree& tree);

    struct Node {
        FrontShape shape;
        Index first_pivot;
        Index first_child = -1;
        Index next_sibling = -1;
        Offset first_border_row;
        Offset panel_start;  ///< In lines, of one side.
    };

    Arithmetic arithmetic;
    std::vector<Index> order;   ///< The matrix's row at each place.
    std::vector<Index> places;  ///< Of each of the matrix's rows.
    std::vector<Node> nodes;
    std::vector<Index> border_rows;
    Offset panel_lines = 0;
    Index most_strips = 0;

    /// They ascend.
    [[nodiscard]] std::span<const Index> border_of(const Node& node) const {
        return std::span(border_rows).subspan(node.first_border_row, node.shape.border);
    }
};

}  // namespace wavelane::direct
