#include "direct/fronts/structure.hpp"

#include <algorithm>

namespace wavelane::direct {
namespace {

/// A row is in each front on the way from its entries up to its own (Liu, 1986). Taking the rows in
/// their order leaves every border sorted.
void fill_borders(const Graph& graph, const AssemblyTree& tree, FrontStructure& structure) {
    std::vector<Offset> ends(tree.size());
    std::ranges::transform(structure.nodes, ends.begin(), &FrontStructure::Node::first_border_row);
    std::vector<Index> last_rows(tree.size(), -1);
    Index row = 0;
    for (Index place = 0; place < graph.size(); ++place) {
        prefetch_rows(tree.vertices, place, graph.offsets.data(), graph.neighbours.data());
        const Index vertex = tree.vertices[place];
        const Index own = tree.fronts[vertex];
        const Index weight = graph.weights[vertex];
        for (const Index neighbour : graph.around(vertex)) {
            for (Index front = tree.fronts[neighbour]; front < own && last_rows[front] != row;
                 front = tree.parents[front]) {
                last_rows[front] = row;
                Index* const end = structure.border_rows.data() + ends[front];
                ends[front] += weight;
                *end = row;
                for (Index k = 1; k < weight; ++k) {
                    end[k] = row + k;
                }
            }
        }
        row += weight;
    }
}

}  // namespace

FrontStructure::FrontStructure(const CompressedGraph& compressed, const AssemblyTree& tree)
    : arithmetic(tree.arithmetic), order(compressed.vertices.size()), places(order.size()) {
    std::vector<Index> next_places(compressed.graph.size());
    Index place = 0;
    for (const Index vertex : tree.vertices) {
        next_places[vertex] = place;
        place += compressed.graph.weights[vertex];
    }
    for (Index row = 0; row < std::ssize(order); ++row) {
        places[row] = next_places[compressed.vertices[row]]++;
        order[places[row]] = row;
    }
    nodes.reserve(tree.size());
    Offset rows = 0;
    for (Index front = 0; front < tree.size(); ++front) {
        const FrontShape shape = tree.shape(front);
        nodes.push_back({.shape = shape,
                         .first_pivot = tree.first_pivots[front],
                         .first_border_row = rows,
                         .panel_start = panel_lines});
        rows += shape.border;
        panel_lines += shape.panel_lines();
        most_strips = std::max(most_strips, shape.strips());
    }
    for (Index front = 0; front < tree.size(); ++front) {
        if (const Index parent = tree.parents[front]; parent < tree.size()) {
            nodes[front].next_sibling = nodes[parent].first_child;
            nodes[parent].first_child = front;
        }
    }
    border_rows.resize(rows);
    fill_borders(compressed.graph, tree, *this);
}

}  // namespace wavelane::direct
