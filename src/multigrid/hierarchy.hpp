#pragma once

#include <vector>

#include "multigrid/level.hpp"
#include "multigrid/transfer.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::multigrid {

struct Settings {
    Smoother smoother = Smoother::chebyshev;
    int degree = 0;
    int max_levels = 0;
    bool symmetric = true;
    /// Trades speed for safety: proven eigenvalue bounds and, unless symmetric, an unsmoothed P.
    bool careful = false;
    NearNullspace near_nullspace;
};

/// Sets up smoothed aggregation for a matrix that is given in both formats, on the builder.
/// The levels, and `sliced` with them, end on the device.
/// `aggregates` has one entry for each transfer: those that are there are used, the rest added.
template <class T>
std::vector<Level<T>> build_hierarchy(sparse::Context context, const kernels::Csr& matrix,
                                      sparse::SlicedMatrix<T>& sliced, const Settings& settings,
                                      std::vector<Aggregates>& aggregates);

}  // namespace wavelane::multigrid
