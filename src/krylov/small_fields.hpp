#pragma once

#include <cmath>
#include <cstdint>

#include "krylov/error_estimator.hpp"

namespace wavelane::krylov {

/// Holds the smallest field of an x to its own size. The usual estimate takes the rounding of the
/// large fields for an error of a far smaller one. So this asks for deep passes, and leaves out of
/// their residuals each row that is met to the rounding of its own terms. That ends in an x with a
/// componentwise backward error near rounding (Oettli and Prager, 1964; Skeel, 1980), wherever it
/// matters for the field. All calls are collective.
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
                const ErrorEstimator& estimator, double* x)
        : equations_(equations), residual_(residual), estimator_(estimator), x_(x) {}

    /// For an x whose estimated `error` is `allowed`. It may destroy the method's residual.
    Verdict judge(const ResidualNorms& norms, double error, double allowed);
    /// That of the smallest field over its own size, at the last verdict.
    [[nodiscard]] double error() const { return error_of_smallest_; }

    [[nodiscard]] bool awaits_pass() const { return awaits_pass_; }
    /// By this factor, that pass should reduce the residual.
    [[nodiscard]] double reduction() const { return reduction_; }
    /// Puts its right-hand side in the method's residual.
    Boosted begin_pass();
    /// Is told whether it was a restart cycle that gained, short of its target.
    void end_pass(bool was_cut_short) { was_cut_short_ = was_cut_short; }

private:
    /// The size of the smallest field, over the size that the estimate is relative to.
    double smallest_share(const ResidualNorms& norms);
    /// A field that is still zero has the size that the terms of its equations would give it.
    [[nodiscard]] double share_of_known_fields(const ResidualNorms& norms) const;
    [[nodiscard]] Boosted load_residual() const;
    [[nodiscard]] double error_above_rounding(const ResidualNorms& norms) const;
    void flush(const ResidualNorms& norms, double least_share) const;

    const Equations& equations_;
    const TrueResidual& residual_;
    const ErrorEstimator& estimator_;
    double* x_;
    double large_share_ = 0;  ///< Of x's largest value. A value above it is in no small field.
    bool has_trace_ = false;
    bool awaits_pass_ = false;
    int passes_ = 0;
    int idle_passes_ = 0;
    bool was_cut_short_ = false;
    double share_ = 1;
    double error_at_next_search_ = HUGE_VAL;
    double lowest_error_ = HUGE_VAL;
    double error_at_flush_ = 0;
    double reduction_ = 1;
    double error_of_smallest_ = 0;
};

}  // namespace wavelane::krylov
