#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "amg/coarse_solver.hpp"
#include "amg/handover.hpp"
#include "amg/transfer.hpp"
#include "precond/smoother.hpp"

namespace wavelane::amg {

/// A rank's part of one level: A, P, R and two smoothers. The coarsest has no transfer, and has
/// either a solver or smoothers. A rank's levels end early where it hands its coarse rows over.
template <class T>
struct Level : precond::SmoothedMatrix<T> {
    Transfer transfer;
    std::optional<Handover> handover;  ///< Of the next level.
    std::shared_ptr<precond::Smoother<T>> presmoother;
    std::shared_ptr<precond::Smoother<T>> postsmoother;
    std::shared_ptr<CoarseSolver<T>> solver;

    double correction_gain = 1;  ///< Makes up for coarser levels that were built for other values.
    bool nearly_singular = false;  ///< A pivot or a diagonal here is no more than rounding.

    template <class Test>
    [[nodiscard]] bool smoothers_are(Test test) const {
        return solver || (std::invoke(test, *presmoother) && std::invoke(test, *postsmoother));
    }

    /// With the three vectors that a cycle keeps for it.
    [[nodiscard]] Offset bytes() const {
        const Offset own = solver ? solver->bytes() : presmoother->bytes();
        return this->matrix->bytes() + transfer.bytes() + 4 * this->inverse_diagonal->bytes() +
               own + (postsmoother != presmoother ? postsmoother->bytes() : 0);
    }
};

/// Finest first.
template <class T>
using Hierarchy = std::vector<Level<T>>;

}  // namespace wavelane::amg
