#pragma once

#include <span>

#include "amg/coarsening/coarsening.hpp"
#include "amg/level.hpp"

namespace wavelane::amg {

struct HierarchySettings {
    int max_levels = 0;  ///< 0 for no limit.
    Restriction restriction = Restriction::stored;
    /// Gershgorin's bounds on the eigenvalues of D⁻¹A are safer than estimates, and slower.
    bool proven_bounds = false;
    std::span<const double> largest_eigenvalues;  ///< By level, in place of the estimates.
};

/// Collective. Empty if a smoother could not be made.
template <class T>
Hierarchy<T> build_hierarchy(linalg::Operand& operand, Coarsening& coarsening,
                             const precond::SmootherFactory<T>& make_smoother,
                             const HierarchySettings& settings);

/// Collective. The levels whose cycle is the transpose of these levels'. Empty if a smoother has no
/// transpose.
template <class T>
Hierarchy<T> transpose(const Hierarchy<T>& levels);

}  // namespace wavelane::amg
