#pragma once

#include <optional>

#include "workloads/electrode/corrector.hpp"

namespace wavelane::electrode {

struct Goal {
    std::optional<double> total;  ///< Of the charges, if they are constrained.
    double tolerance = 0;         ///< For the residual's root mean square.
    int max_iterations = 0;
    int mantissa_bits = Rounding::full_bits;
    /// If given, a residual is small enough only once this is at most 1.
    std::function<double(const Vector&)> excess;
    std::function<void(int, double)> on_progress;
    bool has_given_tolerances = false;  ///< Whether the caller chose those of the Ewald sums.
};

/// Solves for the charges by iterative refinement around a Corrector.
///
/// Without a constraint, one more pattern of charges carries the total. It is eliminated exactly,
/// which leaves the corrector its Schur complement: positive definite even where A is not.
class ChargeSolver {
public:
    ChargeSolver(std::unique_ptr<Corrector> corrector, Index size, bool unconstrained,
                 int max_iterations);

    /// Improves `charges`. Fills in the report's status, diagnosis, counts and residuals.
    void solve(const Vector& b, const Goal& goal, Vector& charges, ElectrodeReport& report);

    /// The largest charge that a residual calls for through the total, which the corrector does not
    /// see; and the most that this can be for entries of 1. Both are 0 under a constraint.
    [[nodiscard]] double total_response(const Vector& residual) const;
    [[nodiscard]] double total_gain() const;

private:
    class Passes;

    void eliminate_pattern(bool wanted);
    [[nodiscard]] Vector residual_of(const Vector& b, const Vector& charges, bool constrained);
    /// One pass of the corrector, down to a root mean square of `tolerance`.
    krylov::PassResult improve(const Goal& goal, double tolerance, const krylov::Pass& limits,
                               Vector residual, Vector& charges);

    std::unique_ptr<Corrector> corrector_;
    Vector pattern_;  ///< Adds up to 1.
    Vector pattern_potential_;
    double pattern_energy_ = 0;
    bool eliminating_ = false;
};

}  // namespace wavelane::electrode
