#include "direct/fronts/trial.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "direct/fronts/parallel.hpp"

namespace wavelane::direct {
namespace {

/// Each step of refinement then gains about eight digits.
constexpr double small_error = 1e-8;
/// The residual of each row against the size of its terms. Threshold pivoting leaves as much.
constexpr double stable_backward_error = 1e-13;

}  // namespace

template <class Scalar>
bool passes_trial(FrontalFactors<Scalar>& factors, const ScalarRows<Scalar>& matrix, double scale,
                  std::span<const double> pivot_sizes) {
    const WithoutTraps quiet;
    // In these units the verdict does not depend on a symmetric scaling of the matrix.
    std::vector<double> units(matrix.size());
    std::vector<Scalar> exact(matrix.size());
    std::minstd_rand random;
    for (Index row = 0; row < matrix.size(); ++row) {
        units[row] = 1 / std::sqrt(std::fabs(scale) * pivot_sizes[row]);
        exact[row] =
            units[row] * (2.0 / std::minstd_rand::max() * static_cast<double>(random()) - 1);
    }
    const auto row_times = [&](Index row, const std::vector<Scalar>& x) {
        Scalar sum = 0;
        for (Offset k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
            sum += scale * matrix.values[k] * x[matrix.columns[k]];
        }
        return sum;
    };
    std::vector<Scalar> errors(matrix.size());
    for (Index row = 0; row < matrix.size(); ++row) {
        errors[row] = row_times(row, exact);
    }
    factors.solve(errors.data(), errors.data(), false);
    bool accurate = true;
    for (Index row = 0; row < matrix.size(); ++row) {
        errors[row] -= exact[row];
        accurate &= magnitude(errors[row]) <= small_error * units[row];
    }
    // A larger error may be the matrix's fault, and then no pivoting would help.
    for (Index row = 0; row < matrix.size() && !accurate; ++row) {
        double terms = 0;
        for (Offset k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
            terms += magnitude(scale * matrix.values[k]) * units[matrix.columns[k]];
        }
        if (!(magnitude(row_times(row, errors)) <= stable_backward_error * terms)) {
            return false;
        }
    }
    return true;
}
template bool passes_trial(FrontalFactors<double>&, const ScalarRows<double>&, double,
                           std::span<const double>);
template bool passes_trial(FrontalFactors<Complex>&, const ScalarRows<Complex>&, double,
                           std::span<const double>);

}  // namespace wavelane::direct
