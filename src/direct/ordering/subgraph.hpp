#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>

#include "wavelane/matrix.hpp"

namespace wavelane::direct {

/// A part of a graph, with its vertices numbered from zero.
struct Subgraph {
    struct Vertex {
        Index first_edge;
        Index end_edge;
        Index weight;
        Index original;
    };

    std::span<Vertex> vertices;
    Index* neighbours;
    Index weight;

    [[nodiscard]] Index size() const { return static_cast<Index>(vertices.size()); }
    [[nodiscard]] std::span<const Index> around(Index vertex) const {
        return {neighbours + vertices[vertex].first_edge, neighbours + vertices[vertex].end_edge};
    }
};

/// Two sides that no edge joins, and the separator between them.
enum Part : std::uint8_t { near_side, far_side, separator };

/// The weight of each Part.
struct Cut {
    std::array<Index, 3> weights{};

    /// The sparsity of the cut, which weighs a small separator against even sides.
    [[nodiscard]] double cost() const {
        const double product = static_cast<double>(weights[near_side]) * weights[far_side];
        return product > 0 ? weights[separator] / product : HUGE_VAL;
    }
};

}  // namespace wavelane::direct
