#include "solver/outcome.hpp"

namespace wavelane::solver {

using krylov::Ending;

Status Outcome::status() const {
    if (obstacle != Obstacle::none || is(Ending::indefinite_matrix) ||
        is(Ending::indefinite_preconditioner)) {
        return Status::breakdown;
    }
    if (is(Ending::out_of_iterations) || is(Ending::out_of_time)) {
        return is(Ending::out_of_time) ? Status::time_limit : Status::max_iterations;
    }
    return is(Ending::converged) ? Status::converged : Status::stalled;
}

bool Outcome::lost_all_digits() const {
    const bool has_no_digit = error >= 1 && small_values != krylov::SmallValues::unresolved;
    return (is(Ending::at_rounding_level) && (probe_found_singular || has_no_digit)) ||
           (is(Ending::unverified) && method == Method::direct);
}

bool Outcome::is_final() const {
    // No other method would get much nearer than this.
    constexpr double nearly_exact = 1e-11;
    if (is(Ending::at_rounding_level)) {
        return !lost_all_digits() && (method == Method::direct || error <= nearly_exact);
    }
    return is(Ending::converged) || is(Ending::out_of_iterations) || is(Ending::out_of_time) ||
           is(Ending::inconsistent);
}

bool Outcome::is_doubtful() const {
    return !is_final() ||
           (is(Ending::converged) && !only_absolute && (above_tolerance || probe_found_singular));
}

}  // namespace wavelane::solver
