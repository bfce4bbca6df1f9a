#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "solver/prepared_system.hpp"
#include "solver/specification.hpp"

namespace wavelane::solver {

/// Why an attempt is in a plan. diagnosis.cpp has the words.
enum class Reason : std::uint8_t {
    suits_the_matrix,
    asked_for,
    small_factors,
    quicker_than_iterating,
    too_small_for_multigrid,
    like_a_mass_matrix,
    may_be_indefinite,
    quick_multigrid_failed,
    iteration_failed,
    nothing_else_left,
};

/// One way to solve.
struct Attempt {
    Spec spec;
    Reason reason = Reason::suits_the_matrix;
    /// It is skipped if its factorisation would take longer, by the model of direct::FactorCost.
    double factor_seconds = HUGE_VAL;
    /// The iterations, over all solves, after which the next attempt's set-up has been earned; 0
    /// for no limit.
    int trial_iterations = 0;
    /// It gives way if its rate of convergence says that it needs so many more; 0 for no limit.
    int most_iterations = 0;
    /// It gives way to factors only if those would be so many times quicker.
    double least_gain_to_leave = 1;
    /// The iterations before its rate says anything; 0 for the usual.
    int first_review = 0;

    bool operator==(const Attempt&) const = default;
    [[nodiscard]] bool factors() const { return spec.contains("lu"); }
};

/// The ways to try, the quickest first and the safest last, within what the options leave open.
std::vector<Attempt> make_plan(const PreparedSystem& system, const SolverOptions& options,
                               bool has_modes);

}  // namespace wavelane::solver
