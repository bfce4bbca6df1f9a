#pragma once

#include <vector>

#include "direct/ordering/subgraph.hpp"

namespace wavelane::direct {

/// Improves a separator as Fiduccia and Mattheyses (1982) improve a cut of edges. A move takes a
/// vertex from the separator to one side, and its neighbours on the other side take its place
/// (Ashcraft and Liu, 1994). A pass moves to one side only, and is undone back to its best state.
class SeparatorRefinement {
public:
    explicit SeparatorRefinement(Index most_vertices) : losses_(most_vertices) {}

    Cut refine(const Subgraph& graph, std::span<Part> parts, Cut cut);

private:
    /// Returns whether the cut has become better.
    bool take_pass(const Subgraph& graph, std::span<Part> parts, Part to);
    void move(const Subgraph& graph, std::span<Part> parts, Index vertex, Part to);
    void enqueue(Index vertex);
    [[nodiscard]] Index dequeue(std::span<const Part> parts);

    struct Change {
        Index vertex;
        Part old_part;
    };
    struct Entry {
        Index vertex;
        Index next;
    };
    static constexpr Index buckets = 128;

    Cut cut_;
    std::vector<Index> members_;  ///< Of the separator.
    std::vector<Index> losses_;   ///< What moving a vertex would add to the separator's weight.
    std::vector<Change> changes_;
    /// A stack of entries for each loss. A loss only falls, so a vertex's newest entry comes first.
    std::vector<Entry> entries_;
    std::array<Index, buckets> heads_{};
    Index lowest_ = 0;
    Index unit_ = 1;  ///< The loss from one bucket to the next.
};

}  // namespace wavelane::direct
