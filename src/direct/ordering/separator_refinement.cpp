#include "direct/ordering/separator_refinement.hpp"

#include <algorithm>

namespace wavelane::direct {
namespace {

constexpr int most_passes = 10;

Part opposite(Part side) {
    return side == near_side ? far_side : near_side;
}

}  // namespace

Cut SeparatorRefinement::refine(const Subgraph& graph, std::span<Part> parts, Cut cut) {
    cut_ = cut;
    unit_ = std::max(graph.weight / graph.size() / 4, 1);
    members_.clear();
    for (Index vertex = 0; vertex < graph.size(); ++vertex) {
        if (parts[vertex] == separator) {
            members_.push_back(vertex);
        }
    }
    Part to = cut.weights[near_side] < cut.weights[far_side] ? near_side : far_side;
    for (int pass = 0, idle = 0; pass < most_passes && idle < 2; ++pass, to = opposite(to)) {
        idle = take_pass(graph, parts, to) ? 0 : idle + 1;
    }
    return cut_;
}

bool SeparatorRefinement::take_pass(const Subgraph& graph, std::span<Part> parts, Part to) {
    heads_.fill(-1);
    lowest_ = buckets;
    entries_.clear();
    changes_.clear();
    const Part from = opposite(to);
    for (const Index vertex : members_) {
        Index loss = -graph.vertices[vertex].weight;
        for (const Index other : graph.around(vertex)) {
            loss += static_cast<Index>(parts[other] == from) * graph.vertices[other].weight;
        }
        losses_[vertex] = loss;
        enqueue(vertex);
    }
    Cut best = cut_;
    double least_cost = best.cost();
    std::size_t kept = 0;
    // Shifting the whole separator by a layer is the longest climb that is tried.
    for (Index idle = 0; idle <= std::ssize(members_); ++idle) {
        const Index vertex = dequeue(parts);
        if (vertex < 0) {
            break;
        }
        move(graph, parts, vertex, to);
        if (const double cost = cut_.cost(); cost < least_cost) {
            least_cost = cost;
            best = cut_;
            kept = changes_.size();
            idle = -1;
        }
    }
    for (; changes_.size() > kept; changes_.pop_back()) {
        parts[changes_.back().vertex] = changes_.back().old_part;
    }
    cut_ = best;
    for (const Change& change : changes_) {
        if (change.old_part == from) {
            members_.push_back(change.vertex);
        }
    }
    std::erase_if(members_, [&](Index vertex) { return parts[vertex] != separator; });
    return kept > 0;
}

void SeparatorRefinement::move(const Subgraph& graph, std::span<Part> parts, Index vertex,
                               Part to) {
    const auto change = [&](Index which, Part part) {
        const Index weight = graph.vertices[which].weight;
        changes_.push_back({which, parts[which]});
        cut_.weights[parts[which]] -= weight;
        cut_.weights[part] += weight;
        parts[which] = part;
    };
    const Part from = opposite(to);
    change(vertex, to);
    for (const Index pulled : graph.around(vertex)) {
        if (parts[pulled] != from) {
            continue;
        }
        change(pulled, separator);
        const Index weight = graph.vertices[pulled].weight;
        Index loss = -weight;
        for (const Index other : graph.around(pulled)) {
            loss += static_cast<Index>(parts[other] == from) * graph.vertices[other].weight;
            if (parts[other] == separator) {
                losses_[other] -= weight;
                enqueue(other);
            }
        }
        losses_[pulled] = loss;
        enqueue(pulled);
    }
}

void SeparatorRefinement::enqueue(Index vertex) {
    const Index bucket = std::clamp(losses_[vertex] / unit_ + buckets / 4, 0, buckets - 1);
    entries_.push_back({vertex, heads_[bucket]});
    heads_[bucket] = static_cast<Index>(entries_.size()) - 1;
    lowest_ = std::min(lowest_, bucket);
}

Index SeparatorRefinement::dequeue(std::span<const Part> parts) {
    for (; lowest_ < buckets; ++lowest_) {
        for (Index& head = heads_[lowest_]; head >= 0;) {
            const Entry entry = entries_[head];
            head = entry.next;
            if (parts[entry.vertex] == separator) {
                return entry.vertex;
            }
        }
    }
    return -1;
}

}  // namespace wavelane::direct
