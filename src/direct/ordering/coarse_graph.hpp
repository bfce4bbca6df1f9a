#pragma once

#include <vector>

#include "direct/ordering/subgraph.hpp"

namespace wavelane::direct {

/// A graph with about half the vertices of another, which are joined in pairs along heavy edges
/// (Karypis and Kumar, 1998).
class CoarseGraph {
public:
    /// Without `edge_weights`, all edges weigh the same.
    CoarseGraph(const Subgraph& fine, const Index* edge_weights);

    [[nodiscard]] Subgraph graph() { return {vertices_, neighbours_.data(), weight_}; }
    [[nodiscard]] const Index* edge_weights() const { return edge_weights_.data(); }
    /// Gives each fine vertex the part of its coarse one.
    [[nodiscard]] std::vector<Part> refined(std::span<const Part> parts) const;

private:
    std::vector<Index> coarse_of_;
    std::vector<Subgraph::Vertex> vertices_;
    std::vector<Index> neighbours_;
    std::vector<Index> edge_weights_;
    Index weight_;
};

}  // namespace wavelane::direct
