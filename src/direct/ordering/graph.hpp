#pragma once

#include <span>
#include <vector>

#include "direct/scalar_matrix.hpp"

namespace wavelane::direct {

/// An undirected graph without loops. A vertex stands for as many rows as it weighs.
struct Graph {
    std::vector<Index> offsets{0};
    std::vector<Index> neighbours;
    std::vector<Index> weights;

    [[nodiscard]] Index size() const { return static_cast<Index>(weights.size()); }
    [[nodiscard]] std::span<const Index> around(Index vertex) const {
        return {neighbours.data() + offsets[vertex], neighbours.data() + offsets[vertex + 1]};
    }
};

/// Call it at each place of a walk through compressed rows in a scattered order. It fetches what
/// later places will read, which the CPU cannot foresee.
template <class Position, class... Items>
[[gnu::always_inline]] inline void prefetch_rows(std::span<const Index> order, Index place,
                                                 const Position* offsets, const Items*... arrays) {
    constexpr Index ahead = 6;
    if (place + 2 * ahead < std::ssize(order)) {
        __builtin_prefetch(offsets + order[place + 2 * ahead]);
        const Position* row = offsets + order[place + ahead];
        (__builtin_prefetch(arrays + row[0]), ...);
        (__builtin_prefetch(arrays + row[0] + (row[1] - row[0]) / 2), ...);
        (__builtin_prefetch(arrays + row[1]), ...);
    }
}

/// The most entries of a matrix whose graph, and an ordering's work on it, an Index can count.
constexpr Offset most_entries_for_graph = 600'000'000;

struct CompressedGraph {
    Graph graph;
    std::vector<Index> vertices;  ///< Of each row.
};

/// The graph of A + Aᵀ, in which rows with the same columns are one vertex (Ashcraft, 1995). A row
/// with a zero diagonal stays alone.
CompressedGraph compress(const ScalarMatrix& matrix);

/// The place of each item in an order.
std::vector<Index> places_in(std::span<const Index> order);

}  // namespace wavelane::direct
