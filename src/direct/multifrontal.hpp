#pragma once

#include "direct/analysis.hpp"
#include "direct/scalar_matrix.hpp"

namespace wavelane::direct {

/// False if some row has no prospect of a pivot on the diagonal, or if there are too many entries.
bool suits_multifrontal(const ScalarMatrix& matrix);

/// Our own LDLᵀ or LDU, on the host, in an order that is fixed beforehand. Where that meets a bad
/// pivot or proves inaccurate, and for pivots that are to be pinned, it passes the matrix on to
/// analyse_with_pivoting.
std::unique_ptr<Analysis> analyse_multifrontal(const ScalarMatrix& matrix, int threads);

/// MUMPS, or KLU if that cannot be loaded. `matrix` is made from `view`.
std::unique_ptr<Analysis> analyse_with_pivoting(const CsrView& view, const ScalarMatrix& matrix,
                                                double scale, int threads);

/// A guess at the time of the analysis, the factors and a few solves, from the factors' size.
double multifrontal_seconds(double rows, double entries, double factor_entries, double flops);

}  // namespace wavelane::direct
