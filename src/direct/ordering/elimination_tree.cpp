#include "direct/ordering/elimination_tree.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace wavelane::direct {
namespace {

/// A graph whose vertices are numbered by their places in an order.
class OrderedGraph {
public:
    OrderedGraph(const Graph& graph, std::span<const Index> order)
        : bounds_(2 * order.size() + 1),
          neighbours_(graph.neighbours.size()),
          weights_(order.size()) {
        const std::vector<Index> places = places_in(order);
        for (Index node = 0; node < graph.size(); ++node) {
            prefetch_rows(order, node, graph.offsets.data(), graph.neighbours.data());
            const std::span<const Index> around = graph.around(order[node]);
            Index low = bounds_[2 * node];
            Index high = bounds_[2 * node + 2] = low + static_cast<Index>(around.size());
            for (const Index vertex : around) {
                const Index other = places[vertex];
                neighbours_[low] = neighbours_[high - 1] = other;
                low += other < node ? 1 : 0;
                high -= other < node ? 0 : 1;
            }
            bounds_[2 * node + 1] = low;
            weights_[node] = graph.weights[order[node]];
        }
    }

    [[nodiscard]] Index size() const { return static_cast<Index>(weights_.size()); }
    [[nodiscard]] Index weight(Index node) const { return weights_[node]; }
    /// The neighbours that come before a node, and those after it.
    [[nodiscard]] std::span<const Index> earlier(Index node) const { return list(2 * node); }
    [[nodiscard]] std::span<const Index> later(Index node) const { return list(2 * node + 1); }

private:
    [[nodiscard]] std::span<const Index> list(Index number) const {
        return {neighbours_.data() + bounds_[number], neighbours_.data() + bounds_[number + 1]};
    }

    std::vector<Index> bounds_;
    std::vector<Index> neighbours_;
    std::vector<Index> weights_;
};

/// Liu (1986), with path compression.
std::vector<Index> find_parents(const OrderedGraph& graph) {
    const Index n = graph.size();
    std::vector<Index> parents(n, n);
    std::vector<Index> ancestors(n, n);
    for (Index node = 0; node < n; ++node) {
        for (Index below : graph.earlier(node)) {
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
std::vector<Index> count_borders(const OrderedGraph& graph, const std::vector<Index>& parents,
                                 const std::vector<Index>& places) {
    const Index n = graph.size();
    const std::vector<Index> nodes = places_in(places);
    // All that follows is in postorder.
    std::vector<Index> borders(n + 1);
    std::vector<Index> last_leaves(n, -1);
    std::vector<Index> first_descendants(n + 1, n);
    std::vector<Index> sets(n + 1);
    std::iota(sets.begin(), sets.end(), 0);
    std::vector<Index> rows(n);
    for (Index node = 0; node < n; ++node) {
        const Index first = std::min(first_descendants[node], node);
        first_descendants[parents[node]] = std::min(first_descendants[parents[node]], first);
        // Only the rows that have no entry among the descendants count. They are listed without a
        // branch, which would be hard to predict.
        Index count = 0;
        for (const Index row : graph.later(nodes[node])) {
            rows[count] = row;
            count += last_leaves[row] < first ? 1 : 0;
        }
        for (const Index row : std::span(rows).first(count)) {
            Index meeting = std::exchange(last_leaves[row], node);
            meeting = meeting < 0 ? places[row] : meeting;
            while (sets[meeting] != meeting) {
                meeting = sets[meeting] = sets[sets[meeting]];
            }
            borders[node] += graph.weight(row);
            borders[meeting] -= graph.weight(row);
        }
        sets[node] = parents[node];
        borders[parents[node]] += borders[node];
    }
    borders.pop_back();
    return borders;
}

}  // namespace

EliminationTree::EliminationTree(const Graph& graph, std::span<const Index> order)
    : vertices(order.size()), parents(order.size()) {
    const Index n = graph.size();
    const OrderedGraph ordered(graph, order);
    const std::vector<Index> old_parents = find_parents(ordered);
    const std::vector<Index> places = postorder_places(old_parents);
    for (Index node = 0; node < n; ++node) {
        vertices[places[node]] = order[node];
        parents[places[node]] = old_parents[node] < n ? places[old_parents[node]] : n;
    }
    borders = count_borders(ordered, parents, places);
}

}  // namespace wavelane::direct
