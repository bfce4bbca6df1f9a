#pragma once

#include <vector>

#include "kernels/sparse/sliced.hpp"
#include "sparse/ghost_block.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::multigrid {

/// A bound is an estimate of the largest eigenvalue times this.
inline constexpr double eigenvalue_margin = 1.1;

inline bool uses_first_kind(const MultigridOptions& options) {
    return !options.largest_eigenvalues.empty() || options.eigenvalue_ratio > 0;
}

/// The largest eigenvalue of D⁻¹A as a few Lanczos steps see it, which is from below.
/// A must be symmetric. `first` and `second` are work vectors.
template <class T>
double estimate_largest_eigenvalue(const sparse::Context& context, const kernels::Sliced<T>& matrix,
                                   sparse::GhostBlock* ghosts, const T* inverse_diagonal, T* first,
                                   T* second);

/// The weights of a smoother's steps, given an upper bound on the eigenvalues of D⁻¹A.
std::vector<double> smoothing_weights(const MultigridOptions& options, int degree, double bound);

}  // namespace wavelane::multigrid
