#include "direct/ordering/coarse_graph.hpp"

#include <algorithm>
#include <array>

namespace wavelane::direct {
namespace {

using Pair = std::array<Index, 2>;

/// A vertex that finds no partner is paired with itself.
std::vector<Pair> match(const Subgraph& fine, const Index* edge_weights,
                        std::vector<Index>& pair_of) {
    std::vector<Pair> pairs;
    pairs.reserve(fine.size());
    for (Index vertex = 0; vertex < fine.size(); ++vertex) {
        if (pair_of[vertex] >= 0) {
            continue;
        }
        Index partner = vertex;
        float best = 0;
        for (Index k = fine.vertices[vertex].first_edge; k < fine.vertices[vertex].end_edge; ++k) {
            const Index other = fine.neighbours[k];
            const Index heaviness = edge_weights != nullptr ? edge_weights[k] : 1;
            const float rating = static_cast<float>(pair_of[other] < 0 ? heaviness : 0) /
                                 static_cast<float>(fine.vertices[other].weight);
            partner = rating > best ? other : partner;
            best = std::max(best, rating);
        }
        pair_of[vertex] = pair_of[partner] = static_cast<Index>(pairs.size());
        pairs.push_back({vertex, partner});
    }
    return pairs;
}

}  // namespace

CoarseGraph::CoarseGraph(const Subgraph& fine, const Index* edge_weights)
    : coarse_of_(fine.size(), -1),
      neighbours_(fine.vertices.back().end_edge - fine.vertices.front().first_edge + 1),
      edge_weights_(neighbours_.size()),
      weight_(fine.weight) {
    const std::vector<Pair> pairs = match(fine, edge_weights, coarse_of_);
    vertices_.reserve(pairs.size());
    // The latest edge to each vertex. Loops go to a spare one at the end.
    std::vector<Index> edge_to(pairs.size(), -1);
    const auto spare = static_cast<Index>(neighbours_.size()) - 1;
    Index edges = 0;
    for (const Pair& pair : pairs) {
        const Index first = edges;
        Index weight = 0;
        edge_to[vertices_.size()] = spare;
        for (const Index member : std::span(pair).first(pair[0] == pair[1] ? 1 : 2)) {
            const Subgraph::Vertex& vertex = fine.vertices[member];
            weight += vertex.weight;
            for (Index k = vertex.first_edge; k < vertex.end_edge; ++k) {
                const Index other = coarse_of_[fine.neighbours[k]];
                const Index is_new = edge_to[other] < first ? 1 : 0;
                const Index edge = edge_to[other] += is_new * (edges - edge_to[other]);
                edges += is_new;
                neighbours_[edge] = other;
                edge_weights_[edge] += edge_weights != nullptr ? edge_weights[k] : 1;
            }
        }
        edge_to[vertices_.size()] = -1;
        vertices_.push_back({first, edges, weight});
    }
}

std::vector<Part> CoarseGraph::refined(std::span<const Part> parts) const {
    std::vector<Part> fine(coarse_of_.size());
    std::ranges::transform(coarse_of_, fine.begin(), [&](Index coarse) { return parts[coarse]; });
    return fine;
}

}  // namespace wavelane::direct
