#pragma once

#include <vector>

#include "multigrid/level.hpp"
#include "multigrid/transfer.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::multigrid {

struct Settings {
    const MultigridOptions& options;
    bool symmetric = true;
    /// Trades speed for safety: proven eigenvalue bounds and, unless symmetric, an unsmoothed P.
    bool careful = false;
    NearNullspace near_nullspace;
};

/// Sets up smoothed aggregation, or the levels that the options give. The matrix comes on the
/// builder, whole and as `finest`; the levels end on the device, all but the finest one's slices.
template <class T>
std::vector<Level<T>> build_hierarchy(const sparse::Context& context, const kernels::Csr& matrix,
                                      const sparse::Sharing& sharing, Level<T> finest,
                                      const Settings& settings);

}  // namespace wavelane::multigrid
