#pragma once

#include "amg/hierarchy.hpp"

namespace wavelane::amg {

/// What the ranks know together about a hierarchy.
struct Summary {
    std::vector<LevelReport> levels;
    bool nearly_singular = false;  ///< A coarse pivot or diagonal is no more than rounding.
};

/// Collective.
template <class T>
Summary summarize(const Hierarchy<T>& levels);

/// Multigrid as a preconditioner: one V-cycle of these levels. With new values of the operand,
/// which must outlive it, it keeps its coarse levels while they still serve.
template <class T>
std::unique_ptr<linalg::Operator> make_multigrid(linalg::Operand& operand, Hierarchy<T> levels);

}  // namespace wavelane::amg
