#pragma once

#include "linalg/matrix.hpp"

namespace wavelane::precond {

/// A bound is an estimate of the largest eigenvalue times this, as in MueLu.
inline constexpr double eigenvalue_margin = 1.1;

/// Collective. The largest eigenvalue of D⁻¹A as a few Lanczos steps see it, which is from below.
/// A must be symmetric, and on a device that runs set-up kernels.
template <class T>
double estimate_largest_eigenvalue(const linalg::Matrix<T>& matrix, const T* inverse_diagonal);

}  // namespace wavelane::precond
