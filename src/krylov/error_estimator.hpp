#pragma once

#include <algorithm>
#include <optional>

#include "krylov/convergence_watch.hpp"
#include "krylov/equations.hpp"
#include "krylov/solver.hpp"
#include "krylov/true_residual.hpp"

namespace wavelane::krylov {

/// How far inspection alone lets a preconditioner be believed. The default is not at all.
struct Trust {
    double least_gain = 1;
    double most_gain = 0;      ///< A larger one shows that the preconditioner is not as expected.
    int least_iterations = 0;  ///< A pass of CG must have been this long to have seen the gain.
    double slow_share = 1;     ///< The part of max |M⁻¹r| that the slowest mode can hold.
    /// The preconditioner reaches no neighbour. A residual among unknowns in a small unit may then
    /// stand for an error among those in a large one, which only the solve's own passes show.
    bool pointwise = false;
    /// Where units may differ widely, no gain carries over from one residual to another. Unless the
    /// preconditioner is believed, an x must then stand one more pass of this depth.
    double confirming_reduction = 1;
    /// Up to this gain, the matrix itself is well-conditioned.
    double harmless_gain = 0;

    /// The same with no belief in the preconditioner.
    [[nodiscard]] Trust withdrawn() const { return {.confirming_reduction = confirming_reduction}; }
};

/// The error of x is (M⁻¹A)⁻¹ M⁻¹r for a preconditioner M. This estimates it as M⁻¹r times a gain:
/// the reciprocal of the smallest eigenvalue of M⁻¹A. A method's own coefficients show that
/// eigenvalue, but only if the right-hand side touches its mode. So a preconditioner that is not
/// trusted must first solve a probe, which touches every mode. All calls are collective.
class ErrorEstimator {
public:
    /// The equations and the solver of their prepared matrix must outlive this.
    ErrorEstimator(const Equations& equations, const KrylovSolver& solver, const Trust& trust)
        : equations_(equations), solver_(solver), trust_(trust), gain_(trust.least_gain) {}

    [[nodiscard]] KrylovMethod& method() const { return solver_.method(); }

    /// max |M⁻¹r| in the units of the caller's x, for a prepared residual. Each field counts as if
    /// it were as large as x's largest.
    [[nodiscard]] double largest_correction(const double* r, const ResidualNorms& of_x) const;
    /// The same of the correction that the method's last pass found.
    [[nodiscard]] double largest_step(const ResidualNorms& of_x) const;
    [[nodiscard]] double gain() const { return std::max(trust_.slow_share * gain_, 1.0); }
    /// Whether the gain can be relied on.
    [[nodiscard]] bool vouches() const;
    /// Whether inspection left the matrix in doubt.
    [[nodiscard]] bool relies_on_probe() const { return gain_ > trust_.most_gain; }
    /// Whether, by all that is known so far, it may be very ill-conditioned.
    [[nodiscard]] bool fears_rounding() const {
        return relies_on_probe() && gain_ > trust_.harmless_gain;
    }
    /// Whether the probe ended in a vector that the matrix annihilates to rounding. The gain then
    /// holds for the rest of the error.
    [[nodiscard]] bool found_singular() const { return singular_; }

    /// Learns from a pass of the method, or of its form for a batch.
    void observe(const KrylovMethod& runner, const PassResult& pass);
    /// Whether it learns from each pass's step too, and whether it has yet to see one.
    [[nodiscard]] bool watches_steps() const {
        return trust_.pointwise || confirming_reduction() < 1;
    }
    [[nodiscard]] bool awaits_step() const { return watches_steps() && !saw_step_; }
    [[nodiscard]] double confirming_reduction() const {
        return relies_on_probe() ? trust_.confirming_reduction : 1;
    }
    /// The largest entry of a change to x. While x does not show the fields' sizes, and their units
    /// may be far apart, there is one for each field.
    [[nodiscard]] std::vector<double> size_up(kernels::AnyVector change, const ResidualNorms& of_x,
                                              bool keeps_apart) const;
    /// Takes a pass's step and the correction before it, as sized up.
    void observe_step(const std::vector<double>& step, const std::vector<double>& correction);
    /// Returns why the method failed the probe, if it did. Destroys the method's vectors.
    std::optional<Ending> probe(const MethodLimits& limits, int max_iterations);
    /// Takes what may be believed of new values. Unless they are `alike`, only a probe will do.
    void take_new_values(const Trust& trust, bool alike);

    /// The last estimate over its residual, by which the next solve knows how far to go.
    double error_per_residual = 0;

private:
    [[nodiscard]] double largest(kernels::AnyVector x, const double* weights) const;

    const Equations& equations_;
    const KrylovSolver& solver_;
    Trust trust_;
    double gain_;
    int longest_pass_ = 0;
    bool saw_step_ = false;
    bool probed_ = false;
    bool singular_ = false;
};

}  // namespace wavelane::krylov
