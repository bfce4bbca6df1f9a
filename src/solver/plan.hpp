#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sparse/prepared_system.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::solver {

/// One way to solve.
struct Attempt {
    Method method = Method::cg;
    Preconditioner preconditioner = Preconditioner::none;
    Precision precision = Precision::full;  ///< `mixed` stores the matrix as floats and tails.
    bool careful = false;   ///< See multigrid::Settings. A direct solve pins vanishing pivots.
    double flop_limit = 0;  ///< A direct solve that would take more is skipped.
    std::string reason;
    /// The iterations, over all solves, after which the next attempt's set-up has been earned; 0
    /// for no limit.
    int trial_iterations = 0;

    bool operator==(const Attempt&) const = default;
};

/// Beyond these, a direct solve is refused even when it is asked for.
inline constexpr double most_direct_flops = 1e12;
inline constexpr double most_direct_entries = 5e8;

/// The ways to try, the quickest first and the safest last, within what the options leave open.
std::vector<Attempt> make_plan(const sparse::SystemMatrix& matrix, const SolverOptions& options,
                               bool has_modes, const device::Traits& traits);

/// Such as "CG with multigrid in double".
std::string describe(const Attempt& attempt);

/// Likely mistakes in the matrix or the options, and hidden costs.
std::vector<std::string> warnings_about(const sparse::PreparedSystem& system,
                                        const SolverOptions& options);

}  // namespace wavelane::solver
