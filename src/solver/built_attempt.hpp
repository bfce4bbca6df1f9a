#pragma once

#include <deque>

#include "krylov/verified_solve.hpp"
#include "solver/build.hpp"
#include "solver/outcome.hpp"
#include "solver/plan.hpp"
#include "solver/trust.hpp"

namespace wavelane::solver {

/// An attempt that is set up or, with an obstacle, could not be. What only the transpose or a batch
/// needs is made when it is first asked for. All calls are collective.
class BuiltAttempt {
public:
    /// The system must outlive this.
    BuiltAttempt(Attempt attempt, PreparedSystem& system, Builder& builder);

    [[nodiscard]] const Attempt& attempt() const { return attempt_; }
    /// The attempt's, with the parts that were chosen as it was built.
    [[nodiscard]] const Spec& spec() const { return spec_; }
    [[nodiscard]] Obstacle obstacle() const { return obstacle_; }
    [[nodiscard]] const amg::Summary& summary() const { return summary_; }
    /// Whether the coarse levels were built for earlier values.
    [[nodiscard]] bool lags() const { return lags_; }

    [[nodiscard]] bool has_transpose() const { return backward_.has_value(); }

    /// Catches up with new values, but keeps the coarse levels. Returns false, and leaves this
    /// unusable, if it has none or they no longer serve.
    bool take_new_values();
    /// Forgets what was learnt of a function that has changed.
    void take_new_function();

    /// These need an attempt without an obstacle.
    krylov::ErrorEstimator& estimator(bool transposed);
    /// Takes the columns through one joint pass, if the solver can.
    void run_joint_pass(std::deque<krylov::VerifiedSolve>& columns, bool transposed,
                        const krylov::RefinementLimits& limits);

    /// The most iterations that a solve took before the coarse levels lagged.
    int fresh_iterations = 0;

private:
    /// For A, or for Aᵀ.
    struct Side {
        std::shared_ptr<krylov::KrylovSolver> solver;
        std::optional<krylov::ErrorEstimator> estimator;
        std::unique_ptr<krylov::KrylovSolver> batch;
    };

    [[nodiscard]] krylov::Trust trust(bool transposed) const;

    Attempt attempt_;
    Spec spec_;
    PreparedSystem& system_;
    bool has_modes_;
    Obstacle obstacle_;
    amg::Summary summary_;
    std::optional<krylov::Trust> inherited_trust_;
    std::optional<double> range_in_blocks_;
    bool lags_ = false;
    CouplingRecord couplings_;
    Side forward_;
    std::optional<Side> backward_;
};

}  // namespace wavelane::solver
