#pragma once

#include "direct/fronts/shape.hpp"
#include "direct/ordering/graph.hpp"

namespace wavelane::direct {

/// What a factorisation computes with.
struct Arithmetic {
    bool complex = false;
    bool symmetric = false;

    bool operator==(const Arithmetic&) const = default;
    [[nodiscard]] Index tile() const { return line_bytes / (complex ? 16 : 8); }
    /// An unsymmetric matrix has a panel and an update matrix for L, and others for Uᵀ.
    [[nodiscard]] int sides() const { return symmetric ? 1 : 2; }
};

/// What some fronts take.
struct FrontWork {
    double fronts = 0;
    double flops = 0;
    double panel_lines = 0;
    double update_lines = 0;

    FrontWork() = default;
    FrontWork(const FrontShape& shape, Arithmetic arithmetic);
    FrontWork& operator+=(const FrontWork& other);

    /// To factor, and for a few solves.
    [[nodiscard]] double seconds() const;
};

/// The fronts of a multifrontal factorisation (Duff and Reid, 1983), in postorder.
struct AssemblyTree {
    AssemblyTree() = default;
    /// Merges nodes of the order's elimination tree where that saves time, even if it adds zeros
    /// (Ashcraft and Grimes, 1989).
    AssemblyTree(const Graph& graph, std::span<const Index> order, Arithmetic numbers);

    Arithmetic arithmetic;
    std::vector<Index> vertices;         ///< In the order of elimination.
    std::vector<Index> fronts;           ///< Of each vertex.
    std::vector<Index> first_pivots{0};  ///< One more than there are fronts.
    std::vector<Index> borders;
    std::vector<Index> parents;  ///< The number of fronts for a root.
    FrontWork work;

    [[nodiscard]] Index size() const { return static_cast<Index>(parents.size()); }
    [[nodiscard]] FrontShape shape(Index front) const {
        return {first_pivots[front + 1] - first_pivots[front], borders[front], arithmetic.tile()};
    }
};

}  // namespace wavelane::direct
