#pragma once

#include "direct/analysis.hpp"
#include "direct/fronts/schedule.hpp"
#include "direct/fronts/structure.hpp"
#include "direct/ordering/constraints.hpp"

namespace wavelane::direct {

/// All that a multifrontal factorisation takes from the pattern.
class FrontalPlan {
public:
    /// `share` is for Constraints::postponed.
    FrontalPlan(const ScalarMatrix& matrix, double share, int threads);

    /// As Analysis::improve.
    void improve(double seconds);

    [[nodiscard]] FactorCost cost() const;
    [[nodiscard]] const Arithmetic& arithmetic() const { return tree_.arithmetic; }
    [[nodiscard]] const Schedule& schedule() const { return schedule_; }
    [[nodiscard]] FrontStructure structure() const { return {compressed_, tree_}; }

private:
    /// Takes the order if it is the first, or quicker than the present one.
    void consider(std::vector<Index> order, Arithmetic arithmetic);

    CompressedGraph compressed_;
    Constraints constraints_;
    double share_;
    int threads_;
    double entries_;
    bool dissected_ = false;  ///< Whether that has been tried.
    AssemblyTree tree_;
    Schedule schedule_;
};

}  // namespace wavelane::direct
