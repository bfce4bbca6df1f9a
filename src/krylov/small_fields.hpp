#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "krylov/error_estimator.hpp"
#include "krylov/stopping_test.hpp"

namespace wavelane::krylov {

/// What became of an x's values that are negligible beside its largest.
enum class SmallValues : std::uint8_t {
    cheap,      ///< There are none, they took little work, or the large ones failed first.
    costly,     ///< They were resolved, which took several times the work of the rest.
    unresolved  ///< Only they have kept x from passing the test.
};

/// Holds every field of an x to its own size. Unless the caller has named the fields, any of the
/// small values may be one, so each unknown is held to its own size. The usual estimate takes the
/// rounding of large values for an error of far smaller ones. So this asks for deep passes, and
/// leaves out of their residuals each row that is met to the rounding of its own terms. That ends
/// in an x with a componentwise backward error near rounding (Oettli and Prager, 1964; Skeel,
/// 1980), wherever it matters for the small values. All calls are collective.
class SmallFields {
public:
    enum class Verdict : std::uint8_t {
        right,
        deeper,   ///< A deep pass must follow.
        flushed,  ///< x has changed, and must be judged again.
        stuck
    };
    /// A residual that has been brought to a size near one.
    struct Boosted {
        double factor;
        double norm;
    };

    /// All must outlive this.
    SmallFields(const Equations& equations, const TrueResidual& residual,
                const ErrorEstimator& estimator, const Deadline& deadline, double* x)
        : equations_(equations),
          residual_(residual),
          estimator_(estimator),
          deadline_(deadline),
          x_(x) {}

    /// For an x whose estimated `error` is `allowed`. It may destroy the method's residual.
    Verdict judge(const SolutionState& state, double error, double allowed);
    /// Whether it leaves rows out by now, and so needs no componentwise error of the state.
    [[nodiscard]] bool is_deep() const { return roundings_ > 0; }
    /// That of the smallest field over its own size, at the last verdict.
    [[nodiscard]] double error() const { return error_of_smallest_; }

    [[nodiscard]] SmallValues small_values() const { return small_values_; }

    [[nodiscard]] bool awaits_pass() const { return awaits_pass_; }
    /// By this factor, that pass should reduce the residual.
    [[nodiscard]] double reduction() const { return reduction_; }
    /// Puts its right-hand side in the method's residual.
    Boosted begin_pass();
    /// Is told whether it was a restart cycle that gained, short of its target.
    void end_pass(bool was_cut_short) { was_cut_short_ = was_cut_short; }

private:
    struct Errors {
        double normwise;  ///< Over x's largest value, with the fields' weights.
        ComponentwiseError componentwise;
    };

    [[nodiscard]] Boosted load_residual() const;
    /// Of the rows that `load_residual` keeps.
    [[nodiscard]] Errors estimate_errors(const ResidualNorms& norms, double allowed);
    /// Sets the values that may be nothing but error to zero, and then tries to relax them.
    void flush(const ResidualNorms& norms, double error, double allowed);

    const Equations& equations_;
    const TrueResidual& residual_;
    const ErrorEstimator& estimator_;
    const Deadline& deadline_;
    double* x_;
    std::optional<Boosted> loaded_;  ///< If the last verdict left its residual in the method.
    SmallValues small_values_ = SmallValues::cheap;
    bool awaits_pass_ = false;
    /// How often the work here has rounded x. Nothing is left out of a residual before the first.
    int roundings_ = 0;
    int idle_passes_ = 0;
    bool may_relax_ = true;
    bool was_cut_short_ = false;
    double lowest_error_ = HUGE_VAL;
    double error_at_flush_ = 0;
    int flushes_ = 0;
    double reduction_ = 1;
    double error_of_smallest_ = 0;
};

}  // namespace wavelane::krylov
