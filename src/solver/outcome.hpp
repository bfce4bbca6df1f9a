#pragma once

#include <cstdint>

#include "krylov/refinement.hpp"
#include "krylov/small_fields.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::solver {

/// Why an attempt could not be set up.
enum class Obstacle : std::uint8_t {
    none,
    singular,
    not_definite,
    unsuited_to_multigrid,
    unsuited_to_blocks
};

/// How an attempt on one right-hand side ended. diagnosis.cpp has the words.
struct Outcome {
    Method method = Method::automatic;
    Obstacle obstacle = Obstacle::none;
    krylov::Ending ending = krylov::Ending::converged;  ///< If there was no obstacle.
    krylov::ResidualNorms norms;
    int iterations = 0;
    double error = 1;
    krylov::SmallValues small_values = krylov::SmallValues::cheap;
    bool probe_found_singular = false;
    bool only_absolute = false;    ///< It met the absolute tolerance, and not the stopping test.
    bool above_tolerance = false;  ///< Of the plain residual.

    [[nodiscard]] bool is(krylov::Ending wanted) const {
        return obstacle == Obstacle::none && ending == wanted;
    }
    [[nodiscard]] Status status() const;
    /// Whether no other method would do better.
    [[nodiscard]] bool is_final() const;
    /// Whether rounding left no digit of x, because the matrix is singular to working precision.
    [[nodiscard]] bool lost_all_digits() const;
    /// Whether a factorisation has shown that.
    [[nodiscard]] bool proves_singular() const {
        return method == Method::direct && (obstacle == Obstacle::singular || lost_all_digits());
    }
    /// Whether parts that nothing holds could be behind it.
    [[nodiscard]] bool is_doubtful() const;
};

}  // namespace wavelane::solver
