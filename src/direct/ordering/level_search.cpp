#include "direct/ordering/level_search.hpp"

#include <algorithm>

namespace wavelane::direct {

LevelSearch::LevelSearch(Index most_vertices)
    : queue_(most_vertices + 1), levels_(most_vertices), own_parts_(most_vertices) {}

void LevelSearch::run(const Subgraph& graph, std::span<const Index> sources) {
    constexpr Index unreached = INT32_MAX;
    size_ = graph.size();
    Index* const queue = queue_.data();
    Index* const levels = levels_.data();
    std::fill_n(levels, size_, unreached);
    Index tail = 0;
    for (const Index source : sources) {
        levels[queue[tail++] = source] = 0;
    }
    cut_ = {};
    double least_cost = HUGE_VAL;
    Index reached_weight = 0;
    for (Index head = 0, level = 0, next_source = 0; head < graph.size(); ++level) {
        for (; head == tail; ++next_source) {
            if (levels[next_source] == unreached) {
                levels[queue[tail++] = next_source] = level;
            }
        }
        last_start_ = head;
        Index touching_weight = 0;
        // Branches on what the search finds would be hard to predict, so there are none.
        for (const Index end = tail; head < end; ++head) {
            Index farthest = 0;
            for (const Index other : graph.around(queue[head])) {
                const Index found = levels[other];
                queue[tail] = other;
                tail += found == unreached ? 1 : 0;
                levels[other] = std::min(found, level + 1);
                farthest = std::max(farthest, found);
            }
            const Index touches = farthest > level ? 1 : 0;
            const Index weight = graph.vertices[queue[head]].weight;
            own_parts_[head] = static_cast<Part>(touches * separator);
            touching_weight += touches * weight;
            reached_weight += weight;
        }
        const Cut cut{
            {reached_weight - touching_weight, graph.weight - reached_weight, touching_weight}};
        // Of the cuts between connected parts, which cost nothing, take the one in the middle.
        const double cost = cut.cost();
        if (cost < least_cost || (cost == 0 && cut_.weights[near_side] < cut.weights[far_side])) {
            least_cost = cost;
            cut_ = cut;
            cut_start_ = last_start_;
            cut_end_ = head;
        }
    }
}

void LevelSearch::mark_parts(std::span<Part> parts) const {
    for (Index place = 0; place < size_; ++place) {
        const Part outside = place < cut_start_ ? near_side : far_side;
        parts[queue_[place]] =
            place >= cut_start_ && place < cut_end_ ? own_parts_[place] : outside;
    }
}

}  // namespace wavelane::direct
