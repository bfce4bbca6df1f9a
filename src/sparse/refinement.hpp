#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sparse/error_estimator.hpp"
#include "sparse/stopping_test.hpp"

namespace wavelane::sparse {

struct RefinementLimits {
    double tolerance = 0;
    int max_iterations = 0;
    std::function<void(int, double)> on_progress;
};

/// Improves x by passes of an iterative method, each from the true residual, until it meets the
/// stopping test. It keeps x unless a pass improves it, so one method after another may have a go.
class Refinement {
public:
    /// `b`, `x` and the vector `scratch` are on the device. Throws InputError unless b and x are
    /// finite.
    Refinement(const Context& context, const PreparedSystem& system, RefinementLimits limits,
               const double* b, double* x, double* scratch);

    Ending run(Iteration& method, ErrorEstimator& estimator, const MethodLimits& method_limits);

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
    /// Of the last run. It is one where nothing vouches for any digit of x.
    [[nodiscard]] double error_estimate() const { return error_estimate_; }
    [[nodiscard]] int iterations() const { return static_cast<int>(history_.size()) - 1; }
    [[nodiscard]] const std::vector<double>& history() const { return history_; }

private:
    struct Run;

    Ending iterate(Run& run);
    /// Applies the stopping test to an x whose residuals have settled. Returns nothing if the
    /// method should go on.
    std::optional<Ending> judge(Run& run);
    /// Runs a pass, and takes its correction if that improves x.
    void take_pass(Run& run);
    /// Puts the residual of x in `r`, unless it is there.
    void load_residual(double* r);
    /// `r` holds the residual of the state's x.
    void measure_correction(SolutionState& state, const double* r,
                            const ErrorEstimator& estimator) const;
    /// Takes a solution for the residual times `unit` if it improves x.
    void try_correction(double* candidate, double unit, double* r, const ErrorEstimator& estimator,
                        bool direct);
    void note(double residual);

    Context context_;
    const PreparedSystem& system_;
    RefinementLimits limits_;
    StoppingTest test_;
    TrueResidual residual_;
    double* x_;
    bool x_is_zero_ = false;
    bool compensate_ = false;
    const double* loaded_ = nullptr;  ///< The vector that holds the residual of x, if any does.
    SolutionState state_;
    double error_estimate_ = 1;
    std::vector<double> history_;
};

}  // namespace wavelane::sparse
