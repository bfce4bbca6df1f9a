#include "direct/ordering/elimination_tree.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace wavelane::direct {
namespace {

/// Each node's neighbours that come before it, by their places in an order.
Graph earlier_neighbours(const Graph& graph, std::span<const Index> order) {
    const std::vector<Index> places = places_in(order);
    Graph earlier{std::vector<Index>(graph.offsets.size()),
                  std::vector<Index>(graph.neighbours.size() / 2 + 1),
                  std::vector<Index>(graph.size())};
    Index count = 0;
    for (Index node = 0; node < graph.size(); ++node) {
        for (const Index vertex : graph.around(order[node])) {
            earlier.neighbours[count] = places[vertex];
            count += places[vertex] < node ? 1 : 0;
        }
        earlier.offsets[node + 1] = count;
        earlier.weights[node] = graph.weights[order[node]];
    }
    return earlier;
}

/// Liu (1986), with path compression.
std::vector<Index> find_parents(const Graph& earlier) {
    const Index n = earlier.size();
    std::vector<Index> parents(n, n);
    std::vector<Index> ancestors(n, n);
    for (Index node = 0; node < n; ++node) {
        for (Index below : earlier.around(node)) {
            while (ancestors[below] < node) {
                below = std::exchange(ancestors[below], node);
            }
            parents[below] = std::min(parents[below], node);
            ancestors[below] = node;
        }
    }
    return parents;
}

/// Each node's place in a postorder that keeps the order of siblings.
std::vector<Index> postorder_places(const std::vector<Index>& parents) {
    const auto n = static_cast<Index>(parents.size());
    std::vector<Index> sizes(n + 1, 1);
    for (Index node = 0; node < n; ++node) {
        sizes[parents[node]] += sizes[node];
    }
    std::vector<Index> places(n);
    std::vector<Index> free_ends(n + 1, n);
    for (Index node = n - 1; node >= 0; --node) {
        places[node] = free_ends[node] = free_ends[parents[node]] - 1;
        free_ends[parents[node]] -= sizes[node];
    }
    return places;
}

/// The column counts of Gilbert, Ng and Peyton (1994). A row of the factor is a subtree. Its weight
/// is added at each of its entries in the matrix, and taken off where two such paths meet and at
/// its root, so the sum over a node's descendants is the weight of the rows that pass it.
std::vector<Index> count_borders(const Graph& graph, const EliminationTree& tree) {
    const Index n = graph.size();
    const std::vector<Index> places = places_in(tree.vertices);
    std::vector<Index> borders(n + 1);
    std::vector<Index> last_entries(n, -1);
    std::vector<Index> first_descendants(n + 1, n);
    std::vector<Index> sets(n + 1);
    std::iota(sets.begin(), sets.end(), 0);
    std::vector<Index> leaves_of(n);
    for (Index node = 0; node < n; ++node) {
        const Index parent = tree.parents[node];
        const Index first = std::min(first_descendants[node], node);
        first_descendants[parent] = std::min(first_descendants[parent], first);
        // Only the rows that have no entry among the descendants count. They are listed without a
        // branch, which would be hard to predict.
        Index count = 0;
        for (const Index vertex : graph.around(tree.vertices[node])) {
            leaves_of[count] = vertex;
            count += static_cast<Index>(places[vertex] > node) &
                     static_cast<Index>(last_entries[vertex] < first);
        }
        for (const Index vertex : std::span(leaves_of).first(count)) {
            Index meeting = std::exchange(last_entries[vertex], node);
            meeting = meeting < 0 ? places[vertex] : meeting;
            while (sets[meeting] != meeting) {
                meeting = sets[meeting] = sets[sets[meeting]];
            }
            borders[node] += graph.weights[vertex];
            borders[meeting] -= graph.weights[vertex];
        }
        sets[node] = parent;
    }
    for (Index node = 0; node < n; ++node) {
        borders[tree.parents[node]] += borders[node];
    }
    borders.pop_back();
    return borders;
}

}  // namespace

EliminationTree::EliminationTree(const Graph& graph, std::span<const Index> order)
    : vertices(order.size()), parents(order.size()) {
    const Index n = graph.size();
    const std::vector<Index> old_parents = find_parents(earlier_neighbours(graph, order));
    const std::vector<Index> places = postorder_places(old_parents);
    for (Index node = 0; node < n; ++node) {
        vertices[places[node]] = order[node];
        parents[places[node]] = old_parents[node] < n ? places[old_parents[node]] : n;
    }
    borders = count_borders(graph, *this);
}

}  // namespace wavelane::direct
