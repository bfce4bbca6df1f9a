#include "sparse/repartition.hpp"

#include <algorithm>
#include <array>

#include "sparse/sharing.hpp"

namespace wavelane::sparse {
namespace {

struct Graph {
    std::vector<GlobalIndex> offsets{0};
    std::vector<GlobalIndex> neighbours;

    /// Ends a vertex, whose neighbours have been added in any order and number.
    void close_vertex() {
        const auto first = neighbours.begin() + offsets.back();
        if (std::adjacent_find(first, neighbours.end(), std::greater_equal()) != neighbours.end()) {
            std::sort(first, neighbours.end());
            neighbours.erase(std::unique(first, neighbours.end()), neighbours.end());
        }
        offsets.push_back(std::ssize(neighbours));
    }
    [[nodiscard]] Index vertices() const { return static_cast<Index>(offsets.size() - 1); }
    [[nodiscard]] std::span<const GlobalIndex> around(Index vertex) const {
        return {neighbours.data() + offsets[vertex], neighbours.data() + offsets[vertex + 1]};
    }
};

Graph graph_of_nodes(const LocalRowsView& rows, GlobalIndex first_node, int block) {
    Graph graph;
    graph.neighbours.reserve(rows.nonzeros() / block / block);
    for (Index row = 0; row < rows.rows(); row += block) {
        const GlobalIndex node = first_node + row / block;
        for (Offset entry = rows.row_offsets[row]; entry < rows.row_offsets[row + block]; ++entry) {
            const GlobalIndex other =
                block == 1 ? rows.columns[entry] : rows.columns[entry] / block;
            if (other != node) {
                graph.neighbours.push_back(other);
            }
        }
        graph.close_vertex();
    }
    return graph;
}

/// By a checksum in which an edge and its reverse cancel.
bool is_symmetric(const comm::Communicator& comm, const Graph& graph, GlobalIndex first) {
    const auto mix = [](std::uint64_t from, std::uint64_t to) {
        const std::uint64_t bits = (from * 0x9E3779B97F4A7C15U + to) * 0xC2B2AE3D27D4EB4FU;
        return (bits ^ bits >> 29U) * 0x165667B19E3779F9U;
    };
    std::uint64_t checksum = 0;
    for (Index vertex = 0; vertex < graph.vertices(); ++vertex) {
        for (const GlobalIndex other : graph.around(vertex)) {
            checksum += mix(first + vertex, other) - mix(other, first + vertex);
        }
    }
    const std::vector<std::uint64_t> all = comm.all_gather(checksum);
    return std::reduce(all.begin(), all.end()) == 0;
}

Graph with_reverse_edges(const comm::Communicator& comm, const comm::Ownership& vertices,
                         const Graph& graph) {
    const GlobalIndex first = vertices.first(comm.rank());
    std::vector<Entry> edges;
    edges.reserve(graph.neighbours.size());
    for (Index vertex = 0; vertex < graph.vertices(); ++vertex) {
        for (const GlobalIndex other : graph.around(vertex)) {
            edges.push_back({vertex, 0, other, 0});
        }
    }
    edges = send_to_owners(
        comm, vertices, edges, [](const Entry& edge) { return edge.column; },
        [first](const Entry& edge) { return first + edge.row; });
    sort_entries(edges);
    Graph both;
    auto reverse = edges.begin();
    for (Index vertex = 0; vertex < graph.vertices(); ++vertex) {
        std::ranges::copy(graph.around(vertex), std::back_inserter(both.neighbours));
        for (; reverse != edges.end() && reverse->row == vertex; ++reverse) {
            both.neighbours.push_back(reverse->column);
        }
        both.close_vertex();
    }
    return both;
}

std::vector<int> ranks_of_rows(const comm::Communicator& comm, const LocalRowsView& rows, int block,
                               int parts) {
    const auto nodes = comm::Ownership::gathered(comm, rows.rows() / block);
    Graph graph = graph_of_nodes(rows, nodes.first(comm.rank()), block);
    if (!is_symmetric(comm, graph, nodes.first(comm.rank()))) {
        graph = with_reverse_edges(comm, nodes, graph);
    }
    std::vector<int> ranks;
    ranks.reserve(rows.rows());
    for (const int part : comm.partition({graph.offsets, graph.neighbours}, parts)) {
        ranks.insert(ranks.end(), block, part);
    }
    return ranks;
}

std::vector<GlobalIndex> columns_after(const comm::Communicator& comm,
                                       const comm::Migration& migration,
                                       const LocalRowsView& rows) {
    std::vector<GlobalIndex> numbers(migration.arrivals());
    std::iota(numbers.begin(), numbers.end(),
              comm::Ownership::gathered(comm, migration.arrivals()).first(comm.rank()));
    numbers = migration.back<GlobalIndex>(numbers);

    std::vector<GlobalIndex> columns(rows.columns.begin(), rows.columns.end());
    const Sharing sharing(comm, comm::Ownership::gathered(comm, rows.rows()), std::span(columns));
    sharing.extend(numbers);
    for (GlobalIndex& column : columns) {
        column = numbers[column];
    }
    return columns;
}

}  // namespace

double cut_share(const comm::Communicator& comm, const LocalRowsView& rows) {
    constexpr Index samples = 4096;
    const GlobalIndex first = comm::Ownership::gathered(comm, rows.rows()).first(comm.rank());
    std::array<double, 2> cut_and_all{};
    for (Index sample = 0; sample < std::min(samples, rows.rows()); ++sample) {
        const Index row = rows.rows() <= samples ? sample : kernels::scramble(sample) % rows.rows();
        for (Offset entry = rows.row_offsets[row]; entry < rows.row_offsets[row + 1]; ++entry) {
            const GlobalIndex column = rows.columns[entry];
            cut_and_all[0] += column < first || column >= first + rows.rows() ? 1 : 0;
            cut_and_all[1] += 1;
        }
    }
    comm.reduce(cut_and_all);
    return cut_and_all[0] / std::max(cut_and_all[1], 1.0);
}

Repartition repartition(const comm::Communicator& comm, const LocalRowsView& rows, int block,
                        int ranks) {
    comm::Migration migration(comm, ranks_of_rows(comm, rows, block, ranks));
    const std::vector<GlobalIndex> columns = columns_after(comm, migration, rows);
    LocalRows moved = migration.forward(LocalRowsView{rows.row_offsets, columns, rows.values});
    return {std::move(migration), std::move(moved)};
}

}  // namespace wavelane::sparse
