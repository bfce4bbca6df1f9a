#include "direct/ordering/dissection.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "direct/ordering/bisection.hpp"

namespace wavelane::direct {
namespace {

/// A front of so few rows gains nothing from being split.
constexpr Index heaviest_leaf = 24;
/// Only a graph that is no mesh goes deeper.
constexpr int deepest = 64;

/// The two sides of a subgraph are copied to its own places in the other of two arrays, so no more
/// memory is ever needed.
class Dissection {
public:
    explicit Dissection(const Graph& graph)
        : order_(graph.size()),
          parts_(graph.size()),
          numbers_(graph.size()),
          bisection_(graph.size()) {
        for (int copy = 0; copy < 2; ++copy) {
            vertices_[copy].resize(graph.size());
            neighbours_[copy].resize(graph.neighbours.size() + 1);
        }
        std::ranges::copy(graph.neighbours, neighbours_[0].begin());
        // Dense rows would make every search end at once, so they are the first separator.
        const auto longest = static_cast<Index>(10 * std::sqrt(graph.size()));
        for (Index vertex = 0; vertex < graph.size(); ++vertex) {
            vertices_[0][vertex] = {graph.offsets[vertex], graph.offsets[vertex + 1],
                                    graph.weights[vertex], vertex};
            parts_[vertex] = std::ssize(graph.around(vertex)) > longest ? separator : near_side;
            order_[vertex] = vertex;
        }
        const std::vector<Index> all = order_;
        split({vertices_[0], neighbours_[0].data(), 0}, all, 0);
    }

    std::vector<Index> take_order() { return std::move(order_); }

private:
    void dissect(const Subgraph& graph, Index corner, int depth) {
        if (graph.weight > heaviest_leaf && depth < deepest &&
            bisection_.bisect(graph, corner, parts_).cost() < HUGE_VAL) {
            split(graph, bisection_.sequence(), depth);
            return;
        }
        std::ranges::transform(graph.vertices, order_.begin() + first_place(graph, depth),
                               &Subgraph::Vertex::original);
    }

    [[nodiscard]] Index first_place(const Subgraph& graph, int depth) const {
        return static_cast<Index>(graph.vertices.data() - vertices_[depth % 2].data());
    }

    /// Numbers the vertices of each part as they come in `sequence`, and goes on with both sides.
    void split(const Subgraph& graph, std::span<const Index> sequence, int depth) {
        std::array<Index, 3> counts{};
        for (const Index vertex : sequence) {
            numbers_[vertex] = counts[parts_[vertex]]++;
        }
        const Index first = first_place(graph, depth);
        const std::array<Index, 3> starts{first, first + counts[0], first + counts[0] + counts[1]};
        std::array<Index, 3> weights{};
        Subgraph::Vertex* const vertices = vertices_[1 - depth % 2].data();
        for (const Index vertex : sequence) {
            const Part part = parts_[vertex];
            vertices[starts[part] + numbers_[vertex]] = graph.vertices[vertex];
            weights[part] += graph.vertices[vertex].weight;
            numbers_[vertex] = part == separator ? -1 : numbers_[vertex];
        }
        Index* const neighbours = neighbours_[1 - depth % 2].data();
        Index edges = graph.vertices.front().first_edge;
        for (Subgraph::Vertex& vertex : std::span(vertices + first, vertices + starts[separator])) {
            const std::span old(graph.neighbours + vertex.first_edge,
                                graph.neighbours + vertex.end_edge);
            vertex.first_edge = edges;
            for (const Index other : old) {
                neighbours[edges] = numbers_[other];
                edges += numbers_[other] >= 0 ? 1 : 0;
            }
            vertex.end_edge = edges;
        }
        for (Index place = starts[separator]; place < first + graph.size(); ++place) {
            order_[place] = vertices[place].original;
        }
        // The search that numbered the vertices swept along the separator, from one corner to
        // another.
        for (const Part side : {near_side, far_side}) {
            dissect({std::span(vertices + starts[side], counts[side]), neighbours, weights[side]},
                    side == near_side ? counts[side] - 1 : 0, depth + 1);
        }
    }

    std::vector<Index> order_;
    std::array<std::vector<Subgraph::Vertex>, 2> vertices_;
    std::array<std::vector<Index>, 2> neighbours_;
    std::vector<Part> parts_;
    std::vector<Index> numbers_;
    Bisection bisection_;
};

}  // namespace

std::vector<Index> order_by_dissection(const Graph& graph) {
    return Dissection(graph).take_order();
}

}  // namespace wavelane::direct
