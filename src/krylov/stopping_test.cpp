#include "krylov/stopping_test.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace wavelane::krylov {

double SolutionState::error(double gain) const {
    constexpr double rounding_of_x = std::numeric_limits<double>::epsilon() / 2;
    if (norms.largest_x == 0 || !correction) {
        return 1;
    }
    return std::max(rounding_of_x, std::min(gain * *correction, shown_error));
}

bool StoppingTest::residuals_meet(const ResidualNorms& norms) const {
    return norms.plain.value <= tolerance_ && norms.prepared.value <= tolerance_;
}

bool StoppingTest::residuals_settle(const ResidualNorms& norms) const {
    return norms.plain.value <= std::max(tolerance_, norms.plain.floor()) &&
           norms.prepared.value <= std::max(tolerance_, norms.prepared.floor());
}

bool StoppingTest::out_of_reach(const ResidualNorms& norms) const {
    // The rounding is a bound, and the best x has a residual of a tenth to a third of it.
    constexpr double margin = 10;
    return std::max(norms.plain.rounding, norms.prepared.rounding) > margin * tolerance_;
}

bool StoppingTest::only_unreachable_left(const ResidualNorms& norms) const {
    const double bar = std::max(tolerance_, norms.prepared.floor());
    return norms.unreachable > bar && norms.reducible <= bar;
}

double StoppingTest::largest_error(const ResidualNorms& norms) const {
    return residuals_meet(norms) || !residuals_settle(norms) ? error_allowance * tolerance_
                                                             : tolerance_;
}

double StoppingTest::reduction(const ResidualNorms& norms, double error) const {
    // A method's own residual drifts a little from the true one, and other measures fall only
    // roughly in step with it.
    constexpr double drift = 0.98;
    constexpr double out_of_step = 0.3;
    constexpr double deepest = 1e-14;
    const double share = norms.unreachable / tolerance_;
    double factor =
        drift * tolerance_ * (share < 1 ? std::sqrt(1 - share * share) : 1) / norms.reducible;
    if (norms.plain.value > norms.prepared.value && norms.plain.value > tolerance_ && share < 1) {
        factor = std::min(
            factor, out_of_step * std::max(tolerance_, norms.plain.rounding) / norms.plain.value);
    }
    if (error > 0) {
        factor = std::min(factor, out_of_step * largest_error(norms) / error);
    }
    const double in_step = norms.plain.value == norms.reducible ? drift : out_of_step;
    return std::max({deepest, factor, enough_ > 0 ? in_step * enough_ / norms.plain.value : 0});
}

}  // namespace wavelane::krylov
