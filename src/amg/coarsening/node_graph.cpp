#include "amg/coarsening/node_graph.hpp"

#include <algorithm>

namespace wavelane::amg {
namespace {

linalg::DeviceCsr condense(device::Executor& device, const kernels::Csr& matrix, int block) {
    const Index nodes = matrix.rows / block;
    Buffer<Offset> counts(device, Offset{nodes} + 1);
    device.launch(nodes, kernels::CountNodeLinks{matrix, block, counts.data()});
    auto graph = linalg::DeviceCsr::from_counts(device, std::move(counts));
    device.launch(nodes, kernels::FillNodeLinks{matrix, block, graph.offsets.data(),
                                                graph.columns.data(), graph.values.data()});
    graph.ghosts = matrix.ghosts / block;
    return graph;
}

/// An array over a graph's nodes, in which the ghosts all have one value.
template <class T>
Buffer<T> with_ghosts(device::Executor& device, const kernels::Csr& graph, T value) {
    Buffer<T> array(device, graph.width());
    const std::vector<T> ghosts(graph.ghosts, value);
    device.copy(array.data() + graph.rows, ghosts.data(), ghosts.size());
    return array;
}

}  // namespace

NodeGraph::NodeGraph(device::Executor& device, const kernels::Csr& matrix, int block,
                     double fraction, bool stretched)
    : device_(device),
      condensed_(block > 1 ? condense(device, matrix, block) : linalg::DeviceCsr{}),
      graph_(block > 1 ? condensed_.view() : matrix),
      links_(device, graph_.nonzeros),
      keys_(device, graph_.rows),
      nearby_keys_(device, graph_.rows),
      owners_(with_ghosts(device, graph_, kernels::left_out)) {
    // No link to a ghost is mutual, so aggregates stay within a rank (Tuminaro and Tong, 2000).
    const Buffer<double> thresholds = with_ghosts(device, graph_, HUGE_VAL);
    device.launch(graph_.rows,
                  kernels::StrengthThreshold{graph_, fraction, stretched, thresholds.data()});
    device.launch(graph_.rows,
                  kernels::MarkStrongLinks{graph_, thresholds.data(), stretched, links_.data(),
                                           keys_.data(), nearby_keys_.data(), owners_.data()});
}

void NodeGraph::elect_roots() {
    const Index nodes = graph_.rows;
    const kernels::Election election{view(), keys_.data(), nearby_keys_.data(), owners_.data()};
    // Roots taken in order pack more tightly than elected ones, and converge faster.
    if (const int workers = device_.traits().serial_workers; workers > 0) {
        constexpr Index smallest_chunk = 20'000;
        // An election takes about so many passes over the matrix.
        constexpr Index fewest_for_election = 8;
        const Index chunks = std::clamp(nodes / smallest_chunk, 1, workers);
        const Index rows = (nodes - 1) / chunks + 1;
        const auto sweep = [&](Index count, Index first, Index length) {
            return device_.reduce(count, kernels::GreedyRoots{election, {}, first, length});
        };
        const double passed = sweep(chunks, 0, rows);
        if (passed == 0) {
            return;
        }
        // Chunks across the borders take most of the rest, and one thread what they leave. Where
        // most links leave their chunk, only an election is parallel.
        if (2 * passed < nodes || chunks < fewest_for_election) {
            if (chunks > 2) {
                sweep(chunks - 1, rows / 2, rows);
            }
            sweep(1, 0, nodes);
            return;
        }
    }
    bool first_round = true;
    do {
        device_.launch(nodes, kernels::SpreadPriority{election, first_round});
        first_round = false;
    } while (device_.reduce(nodes, kernels::ElectRoots{election, {}}) > 0);
}

Aggregates NodeGraph::aggregate() {
    const Index nodes = graph_.rows;
    elect_roots();
    keys_ = {};
    nearby_keys_ = {};
    {
        const Buffer<Index> joined = with_ghosts(device_, graph_, kernels::left_out);
        device_.launch(nodes,
                       kernels::JoinAggregates{view(), owners_.data(), false, joined.data()});
        device_.launch(nodes, kernels::JoinAggregates{view(), joined.data(), true, owners_.data()});
    }
    const Buffer<Offset> numbers(device_, Offset{nodes} + 1);
    device_.launch(nodes, kernels::FlagRoots{owners_.data(), numbers.data()});
    const auto count = static_cast<Index>(device_.scan(numbers.data(), nodes));
    static_assert(kernels::left_out == -1);
    device_.launch(nodes, kernels::NumberByRoots{numbers.data(), owners_.data()});
    return {std::move(owners_), count};
}

}  // namespace wavelane::amg
