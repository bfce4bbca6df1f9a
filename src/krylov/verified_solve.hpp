#pragma once

#include <optional>
#include <vector>

#include "krylov/error_estimator.hpp"
#include "krylov/small_fields.hpp"
#include "krylov/stopping_test.hpp"

namespace wavelane::krylov {

struct Tolerances {
    double relative = 0;
    double absolute = 0;  ///< A ‖b − Ax‖₂ that is enough whatever the error; 0 for none.
};

/// Refines one x until it meets the stopping test. It keeps x unless a pass improves it, so one
/// method after another may have a go.
class VerifiedSolve final : public Refinement {
public:
    /// `b`, `x` and the vector `scratch` are on the device. Throws InputError unless b and x are
    /// finite.
    VerifiedSolve(const Equations& equations, Tolerances tolerances, RefinementLimits limits,
                  const double* b, double* x, double* scratch);

    /// Gives the estimator's method its go.
    Ending run(ErrorEstimator& estimator, const MethodLimits& method_limits);

    /// For a pass that is run elsewhere: writes its right-hand side to `r`, and returns the norm
    /// that b has in those units.
    double begin_pass(double* r);
    /// Takes that pass's correction, which it destroys, and its estimates of the residual.
    void end_pass(const std::vector<double>& estimates, double* correction, double* scratch,
                  const ErrorEstimator& estimator);

    /// To be called when the preconditioner has changed.
    void forget_estimate() { state_ = {state_.norms}; }
    /// Drops x for zero, apart from the fixed values.
    void start_from_zero(double* scratch);

    [[nodiscard]] bool rhs_is_zero() const { return residual_.rhs_is_zero(); }
    [[nodiscard]] const ResidualNorms& norms() const { return state_.norms; }
    [[nodiscard]] const StoppingTest& test() const { return test_; }
    /// Of the last run. It is one where nothing vouches for any digit of x.
    [[nodiscard]] double error_estimate() const { return error_estimate_; }
    [[nodiscard]] SmallValues small_values() const { return small_values_; }

private:
    /// One method's work on x.
    struct Run {
        KrylovMethod& method;
        ErrorEstimator& estimator;
        const MethodLimits& limits;
        ConvergenceWatch watch;
        SmallFields small_fields;
        Records records;
        int idle_passes = 0;      ///< Those that brought no gain.
        bool fell_short = false;  ///< Whether a settled x has failed the test.
        bool confirmed = false;   ///< Whether one has had its confirming pass.

        [[nodiscard]] bool awaits_confirmation() const {
            return estimator.confirming_reduction() < 1 && !confirmed && idle_passes == 0;
        }
    };

    std::optional<Ending> judge() override;
    /// Applies the stopping test to an x whose residuals have settled.
    std::optional<Ending> judge_error();
    /// The componentwise error in the units of the usual one, if it is too large but within the
    /// reach of a plain pass. Otherwise zero.
    [[nodiscard]] double error_for_plain_pass() const;
    /// For an x that has passed the test. Asks for a deeper pass if it has a field that is too
    /// small for the estimate.
    std::optional<Ending> judge_small_fields(double error);
    /// Where residuals cannot be compensated, the x that was kept may be one whose rounding
    /// happened to vanish. If rounding could matter, this returns the largest error that fresh
    /// residuals of such an x have shown.
    double measure_noise();
    Step take_pass(int max_iterations) override;
    Step take_deep_pass(int max_iterations);

    /// Puts the residual of x in `r`, unless it is there.
    void load_residual(double* r);
    /// `r` holds the residual of the state's x.
    Correction measure_correction(SolutionState& state, const double* r,
                                  const ErrorEstimator& estimator) const;
    /// The same, and the componentwise error too if that x may pass.
    void measure_errors(SolutionState& state, const double* x, const double* r,
                        const ErrorEstimator& estimator) const;
    /// Takes a solution for the residual times `unit` if it improves x. What a `deep` one improves
    /// is too small to show.
    void try_correction(double* candidate, double unit, double* r, const ErrorEstimator& estimator,
                        bool direct, bool deep = false);
    /// The factor by which the next pass should reduce the residual.
    [[nodiscard]] double reduction_of_pass() const;

    const Equations& equations_;
    device::Executor& device_;
    TrueResidual residual_;
    StoppingTest test_;
    double* x_;
    bool x_is_zero_ = false;
    bool compensate_ = false;
    const double* loaded_ = nullptr;  ///< The vector that holds the residual of x, if any does.
    SolutionState state_;
    double noise_ = 0;
    double error_estimate_ = 1;
    SmallValues small_values_ = SmallValues::cheap;
    Run* run_ = nullptr;
};

}  // namespace wavelane::krylov
