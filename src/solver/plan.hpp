#pragma once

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
    too_small_for_multigrid,
    like_a_mass_matrix,
    may_be_indefinite,
    quick_multigrid_failed,
    iteration_failed,
    nothing_else_left,
};

/// Beyond these, a factorisation is refused even when it is asked for.
inline constexpr double most_direct_flops = 1e12;
inline constexpr double most_direct_entries = 5e8;

/// One way to solve.
struct Attempt {
    Spec spec;
    Reason reason = Reason::suits_the_matrix;
    double flop_limit = most_direct_flops;  ///< It is skipped if its factorisation would take more.
    /// The iterations, over all solves, after which the next attempt's set-up has been earned; 0
    /// for no limit.
    int trial_iterations = 0;

    bool operator==(const Attempt&) const = default;
    [[nodiscard]] bool factors() const { return spec.contains("lu"); }
};

/// The ways to try, the quickest first and the safest last, within what the options leave open.
std::vector<Attempt> make_plan(const PreparedSystem& system, const SolverOptions& options,
                               bool has_modes);

}  // namespace wavelane::solver
