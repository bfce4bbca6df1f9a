#pragma once

#include <vector>

#include "direct/ordering/subgraph.hpp"

namespace wavelane::direct {

/// A breadth-first search. Those vertices of a level that touch the next one are a separator
/// (George and Liu, 1978).
class LevelSearch {
public:
    explicit LevelSearch(Index most_vertices);

    /// Goes on to any parts that the sources do not reach.
    void run(const Subgraph& graph, std::span<const Index> sources);

    /// The vertices as they were reached.
    [[nodiscard]] std::span<const Index> order() const { return std::span(queue_).first(size_); }
    [[nodiscard]] std::span<const Index> last_level() const { return order().subspan(last_start_); }
    /// The best of all levels. Its cost is infinite if none has vertices on both sides.
    [[nodiscard]] const Cut& cut() const { return cut_; }
    void mark_parts(std::span<Part> parts) const;

private:
    Index size_ = 0;
    Index last_start_ = 0;
    std::vector<Index> queue_;
    std::vector<Index> levels_;
    std::vector<Part>
        own_parts_;  ///< In the order of the queue, if the cut is at a vertex's level.
    Cut cut_;
    Index cut_start_ = 0;  ///< Of its level, in the queue.
    Index cut_end_ = 0;
};

}  // namespace wavelane::direct
