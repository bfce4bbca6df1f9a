#include "direct/fronts/plan.hpp"

#include <numeric>
#include <utility>

#include "direct/ordering/dissection.hpp"
#include "direct/ordering/minimum_degree.hpp"

namespace wavelane::direct {
namespace {

// These were fitted with FrontWork::seconds.
constexpr double seconds_per_matrix_entry = 1e-8;
constexpr double dissection_seconds_per_vertex = 7e-7;
constexpr double dissection_seconds_per_edge = 7e-8;
/// Typical shares of what minimum degree needs, on meshes in 2D and 3D.
constexpr double flops_saved_by_dissection = 0.45;
constexpr double lines_saved_by_dissection = 0.2;

}  // namespace

FrontalPlan::FrontalPlan(const ScalarMatrix& matrix, double share, int threads)
    : compressed_(compress(matrix)),
      constraints_(matrix, compressed_.vertices),
      share_(share),
      threads_(threads),
      entries_(static_cast<double>(matrix.entries())) {
    consider(order_by_minimum_degree(compressed_.graph),
             {matrix.is_complex(), matrix.is_symmetric()});
}

void FrontalPlan::improve(double seconds) {
    const Graph& graph = compressed_.graph;
    const double ordering = dissection_seconds_per_vertex * graph.size() +
                            dissection_seconds_per_edge * graph.offsets.back();
    // Dissection shrinks the largest fronts, which have most of the operations.
    FrontWork saved;
    saved.flops = flops_saved_by_dissection * tree_.work.flops;
    saved.panel_lines = lines_saved_by_dissection * tree_.work.panel_lines;
    if (!dissected_ && ordering < saved.seconds() && ordering < seconds / 2) {
        dissected_ = true;
        consider(order_by_dissection(graph), arithmetic());
    }
}

void FrontalPlan::consider(std::vector<Index> order, Arithmetic arithmetic) {
    AssemblyTree tree(compressed_.graph, constraints_.postponed(std::move(order), share_),
                      arithmetic);
    if (tree_.size() == 0 || tree.work.seconds() < tree_.work.seconds()) {
        tree_ = std::move(tree);
        schedule_ = Schedule(tree_, threads_);
    }
}

FactorCost FrontalPlan::cost() const {
    // The pivots and their reciprocals, the order, and the vectors of a solve and of its trial.
    constexpr double bytes_per_row = 140;
    // The transpose, and the copy in complex numbers.
    constexpr double bytes_per_copied_entry = 20;
    const FrontWork& work = tree_.work;
    const int copies = (arithmetic().symmetric ? 0 : 1) + (arithmetic().complex ? 1 : 0);
    const auto rows = static_cast<double>(compressed_.vertices.size());
    const double indices =
        std::accumulate(tree_.borders.begin(), tree_.borders.end(), rows * schedule_.threads);
    return {work.flops, work.panel_lines * line_bytes / sizeof(double),
            line_bytes * (work.panel_lines + static_cast<double>(schedule_.workspace_lines)) +
                sizeof(Index) * indices + sizeof(FrontStructure::Node) * work.fronts +
                bytes_per_row * rows + bytes_per_copied_entry * copies * entries_,
            work.seconds() + seconds_per_matrix_entry * entries_};
}

}  // namespace wavelane::direct
