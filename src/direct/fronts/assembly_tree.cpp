#include "direct/fronts/assembly_tree.hpp"

#include <numeric>

#include "direct/ordering/elimination_tree.hpp"

namespace wavelane::direct {
namespace {

// Fitted to the generators' meshes in 2D and 3D of 1e4 to 8e5 rows, with AVX-512. The times were
// converted to a Zen 3 core by those of MUMPS on the same meshes.
constexpr double seconds_per_front = 1.5e-6;
constexpr double seconds_per_flop = 1.5e-11;
constexpr double seconds_per_panel_line = 6e-8;
constexpr double seconds_per_update_line = 3e-9;

/// For each node of the tree, the pivots of the front that ends with it, or 0 if it has joined its
/// parent's front.
std::vector<Index> amalgamate(const Graph& graph, const EliminationTree& tree,
                              Arithmetic arithmetic) {
    const Index n = graph.size();
    std::vector<Index> pivots(n);
    // The last node of each node's supernode, whose columns have the same rows.
    std::vector<Index> tops(n);
    for (Index node = n - 1; node >= 0; --node) {
        const Index next = node + 1;
        const bool joins =
            next < n && tree.parents[node] == next &&
            tree.borders[node] == tree.borders[next] + graph.weights[tree.vertices[next]];
        tops[node] = joins ? tops[next] : node;
        pivots[tops[node]] += graph.weights[tree.vertices[node]];
    }
    const auto seconds = [&](Index count, Index node) {
        return FrontWork({count, tree.borders[node], arithmetic.tile()}, arithmetic).seconds();
    };
    for (Index node = 0; node < n; ++node) {
        if (tops[node] != node || tree.parents[node] == n) {
            continue;
        }
        const Index parent = tops[tree.parents[node]];
        if (seconds(pivots[node] + pivots[parent], parent) <
            seconds(pivots[node], node) + seconds(pivots[parent], parent)) {
            pivots[parent] += pivots[node];
            pivots[node] = 0;
        }
    }
    return pivots;
}

}  // namespace

FrontWork::FrontWork(const FrontShape& shape, Arithmetic arithmetic) : fronts(1) {
    const double pivots = shape.pivots;
    const double border = shape.border;
    const double sides = arithmetic.sides();
    flops = sides * (arithmetic.complex ? 4 : 1) * pivots *
            (pivots * pivots / 3 + border * (pivots + border));
    panel_lines = sides * static_cast<double>(shape.panel_lines());
    update_lines = sides * static_cast<double>(shape.update_lines());
}

FrontWork& FrontWork::operator+=(const FrontWork& other) {
    fronts += other.fronts;
    flops += other.flops;
    panel_lines += other.panel_lines;
    update_lines += other.update_lines;
    return *this;
}

double FrontWork::seconds() const {
    return seconds_per_front * fronts + seconds_per_flop * flops +
           seconds_per_panel_line * panel_lines + seconds_per_update_line * update_lines;
}

AssemblyTree::AssemblyTree(const Graph& graph, std::span<const Index> order, Arithmetic numbers)
    : arithmetic(numbers), vertices(graph.size()), fronts(graph.size()) {
    const Index n = graph.size();
    const EliminationTree tree(graph, order);
    const std::vector<Index> pivots = amalgamate(graph, tree, arithmetic);
    for (Index node = 0; node < n; ++node) {
        if (pivots[node] > 0) {
            first_pivots.push_back(first_pivots.back() + pivots[node]);
            borders.push_back(tree.borders[node]);
        }
    }
    parents.resize(borders.size());
    std::vector<Index> front_of_node(n + 1, size());
    std::vector<Index> ends(size());
    for (Index node = n - 1, front = size(); node >= 0; --node) {
        const Index above = front_of_node[tree.parents[node]];
        if (pivots[node] > 0) {
            parents[--front] = above;
            work += FrontWork(shape(front), arithmetic);
        }
        front_of_node[node] = pivots[node] > 0 ? front : above;
        ++ends[front_of_node[node]];
    }
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    for (Index node = n - 1; node >= 0; --node) {
        vertices[--ends[front_of_node[node]]] = tree.vertices[node];
        fronts[tree.vertices[node]] = front_of_node[node];
    }
}

}  // namespace wavelane::direct
