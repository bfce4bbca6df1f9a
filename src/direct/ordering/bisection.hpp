#pragma once

#include "direct/ordering/level_search.hpp"
#include "direct/ordering/separator_refinement.hpp"

namespace wavelane::direct {

/// Finds separators, one subgraph after another.
class Bisection {
public:
    explicit Bisection(Index most_vertices);

    /// Gives each vertex its part, searching first from `corner`, which should lie far out. The
    /// cost of the cut is infinite if there is none.
    Cut bisect(const Subgraph& graph, Index corner, std::span<Part> parts);
    /// All vertices of the last subgraph, with neighbours near to each other.
    [[nodiscard]] std::span<const Index> sequence() const { return search_.order(); }

private:
    /// The best of a chain of searches, each from where the last one ended.
    Cut cut_by_levels(const Subgraph& graph, Index start, int searches, std::span<Part> parts);
    /// The multilevel method of Karypis and Kumar (1998). It is slower, but can straighten a cut.
    Cut cut_by_coarsening(const Subgraph& graph, const Index* edge_weights,
                          std::vector<Part>& parts);

    LevelSearch search_;
    SeparatorRefinement refinement_;
    std::vector<Index> sources_;
};

}  // namespace wavelane::direct
