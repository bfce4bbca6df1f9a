#pragma once

#include "direct/fronts/factors.hpp"

namespace wavelane::direct {

/// Factors without pivoting may have grown. This solves for a known, pseudo-random x with those of
/// scale × matrix, and says whether iterative refinement will fare as well as with pivoting.
template <class Scalar>
bool passes_trial(FrontalFactors<Scalar>& factors, const ScalarRows<Scalar>& matrix, double scale,
                  std::span<const double> pivot_sizes);

}  // namespace wavelane::direct
