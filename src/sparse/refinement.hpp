#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "sparse/iteration.hpp"
#include "sparse/true_residual.hpp"

namespace wavelane::sparse {

/// Why a method's work on a right-hand side ended.
enum class Ending : std::uint8_t {
    converged,
    out_of_iterations,
    at_rounding_level,  ///< No x in double has a much smaller residual.
    inconsistent,       ///< Only the part of b outside the matrix's range is left.
    stagnated,
    abandoned,  ///< For a method that promises to be quicker.
    indefinite_matrix,
    indefinite_preconditioner,
};

struct RefinementLimits {
    double tolerance = 0;
    int max_iterations = 0;
    std::function<void(int, double)> on_progress;
};

struct MethodLimits {
    /// Iterations that may pass without a new lowest residual.
    int patience = 0;
    /// Iterations after which the method is abandoned.
    int budget = INT32_MAX;
    /// Asked now and then, with the iterations that the method still seems to need.
    std::function<bool(double)> should_abandon;
};

/// Improves x by passes of an iterative method, each from the true residual. It keeps x unless
/// a pass lowers that residual, so one method after another may have a go.
class Refinement {
public:
    /// `x` is on the device. Throws InputError unless it is finite.
    Refinement(const Context& context, const SystemMatrix& matrix, const TrueResidual& residual,
               RefinementLimits limits, double* x, double* scratch);

    Ending run(Iteration& method, const MethodLimits& method_limits);

    /// For a pass that is run elsewhere: writes its right-hand side to `r`, and returns the norm
    /// that b has in those units.
    double begin_pass(double* r);
    /// Takes that pass's correction, which it destroys, and its estimates of the residual.
    void end_pass(const std::vector<double>& estimates, double* correction, double* scratch);

    [[nodiscard]] const ResidualNorms& norms() const { return norms_; }
    [[nodiscard]] int iterations() const { return static_cast<int>(history_.size()) - 1; }
    [[nodiscard]] const std::vector<double>& history() const { return history_; }

private:
    class Watch;

    [[nodiscard]] bool only_unreachable_left() const;
    [[nodiscard]] double pass_target() const;
    /// Takes the pass's correction if it helps, and leaves the residual after it in `r`.
    void try_correction(double* candidate, double* r);
    void note(double residual);

    Context context_;
    const SystemMatrix& matrix_;
    const TrueResidual& residual_;
    RefinementLimits limits_;
    double* x_;
    bool x_is_zero_ = false;
    ResidualNorms norms_;
    std::vector<double> history_;
};

}  // namespace wavelane::sparse
