#include "direct/ordering/bisection.hpp"

#include <algorithm>
#include <cmath>

#include "direct/ordering/coarse_graph.hpp"

namespace wavelane::direct {
namespace {

// The weights from which a subgraph repays more searches, and refinement, on meshes in 2D and 3D.
constexpr Index weight_for_second_search = 500;
constexpr Index weight_for_third_search = 2000;
constexpr Index weight_for_refinement = 300;
/// Coarsening repays a subgraph whose separator's weight, cubed, is so many times its edges.
constexpr double cube_for_coarsening = 800;
constexpr Index coarsest_vertices = 200;
constexpr int starts_on_coarsest = 6;

}  // namespace

Bisection::Bisection(Index most_vertices) : search_(most_vertices), refinement_(most_vertices) {}

Cut Bisection::bisect(const Subgraph& graph, Index corner, std::span<Part> parts) {
    // A search from within ends at a face, which is a better start than a corner.
    Cut cut = graph.weight < weight_for_second_search
                  ? cut_by_levels(graph, corner, 1, parts)
                  : cut_by_levels(graph, graph.size() / 3,
                                  graph.weight < weight_for_third_search ? 2 : 3, parts);
    if (graph.weight < weight_for_refinement || cut.weights[separator] == 0) {
        return cut;
    }
    cut = refinement_.refine(graph, parts, cut);
    const double edges = graph.vertices.back().end_edge - graph.vertices.front().first_edge;
    if (std::pow(cut.weights[separator], 3) > cube_for_coarsening * edges &&
        graph.size() > coarsest_vertices) {
        std::vector<Part> other;
        const Cut second = cut_by_coarsening(graph, nullptr, other);
        if (second.cost() < cut.cost()) {
            std::ranges::copy(other, parts.begin());
            cut = second;
        }
        search_.run(graph, sources_ = {0});
    }
    return cut;
}

Cut Bisection::cut_by_levels(const Subgraph& graph, Index start, int searches,
                             std::span<Part> parts) {
    Cut best;
    sources_ = {start};
    for (int k = 0; k < searches && best.cost() > 0; ++k) {
        search_.run(graph, sources_);
        if (search_.cut().cost() < best.cost()) {
            best = search_.cut();
            search_.mark_parts(parts);
        }
        // On a grid the last level is a whole face, from which the next search finds planes.
        sources_.assign(search_.last_level().begin(), search_.last_level().end());
    }
    return best;
}

Cut Bisection::cut_by_coarsening(const Subgraph& graph, const Index* edge_weights,
                                 std::vector<Part>& parts) {
    if (graph.size() > coarsest_vertices) {
        CoarseGraph coarse(graph, edge_weights);
        // A graph of stars hardly shrinks.
        if (coarse.graph().size() < graph.size() - graph.size() / 4) {
            const Cut cut = cut_by_coarsening(coarse.graph(), coarse.edge_weights(), parts);
            parts = coarse.refined(parts);
            return refinement_.refine(graph, parts, cut);
        }
    }
    Cut best;
    parts.resize(graph.size());
    std::vector<Part> trial(graph.size());
    for (Offset k = 0; k < starts_on_coarsest; ++k) {
        Cut cut = cut_by_levels(graph, static_cast<Index>(k * graph.size() / starts_on_coarsest),
                                1 + k % 2, trial);
        if (cut.cost() < HUGE_VAL &&
            (cut = refinement_.refine(graph, trial, cut)).cost() < best.cost()) {
            best = cut;
            parts.swap(trial);
        }
    }
    return best;
}

}  // namespace wavelane::direct
