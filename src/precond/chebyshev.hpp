#pragma once

#include <vector>

#include "precond/smoother.hpp"

namespace wavelane::precond {

// Each takes an upper bound on the eigenvalues of D⁻¹A, and gives a weight for each step.

/// Chebyshev's polynomial of the fourth kind, which needs no lower bound (Lottes, 2023).
std::vector<double> chebyshev_weights(int degree, double bound);
/// That of the first kind, for the eigenvalues down to the largest over `ratio` (Adams, Brezina, Hu
/// and Tuminaro, 2003).
std::vector<double> chebyshev_weights(int degree, double bound, double ratio);
std::vector<double> damped_jacobi_weights(int degree, double bound);

/// Takes a step x += ω D⁻¹(b − A x) for each weight ω.
template <class T>
std::unique_ptr<Smoother<T>> make_polynomial(SmoothedMatrix<T> level, std::vector<double> weights);

}  // namespace wavelane::precond
