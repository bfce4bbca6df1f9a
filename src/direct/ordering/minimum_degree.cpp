#include "direct/ordering/minimum_degree.hpp"

#include <amd.h>

#include <algorithm>

namespace wavelane::direct {

std::vector<Index> order_by_minimum_degree(const Graph& graph) {
    const Index n = graph.size();
    const Index used = graph.offsets.back();
    std::vector<Index> starts(graph.offsets.begin(), graph.offsets.end() - 1);
    std::vector<Index> lengths(n);
    std::ranges::transform(std::span(graph.offsets).subspan(1), starts, lengths.begin(),
                           std::minus());
    std::vector<Index> lists(used + used / 4 + Offset{2} * n);
    std::ranges::copy(graph.neighbours, lists.begin());
    std::vector<Index> work(Offset{6} * n);
    const auto array = [&](Offset number) { return work.data() + number * n; };
    std::vector<Index> order(n);
    amd_2(n, starts.data(), lists.data(), lengths.data(), static_cast<Index>(lists.size()), used,
          array(0), array(1), order.data(), array(2), array(3), array(4), array(5), nullptr,
          nullptr);
    return order;
}

}  // namespace wavelane::direct
