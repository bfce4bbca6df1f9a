#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "krylov/componentwise.hpp"

namespace wavelane::krylov {

/// What is known of an x.
struct SolutionState {
    ResidualNorms norms;
    std::optional<double> correction;  ///< max |M⁻¹r| / max |x|, if it has been measured.
    /// The error as a pass from a compensated residual has shown it. Unlike the gain, this does not
    /// take the rounding of x for a slow mode.
    double shown_error = HUGE_VAL;
    ComponentwiseError componentwise;  ///< Its gain is zero until it has been measured.

    /// The estimated largest error over x's largest value. The correction must be known.
    [[nodiscard]] double error(double gain) const;
};

/// The lowest that each measure of x has been. Near rounding they wander, which is no gain.
class Records {
public:
    /// Returns whether some measure has fallen below its record times `factor`.
    bool improve(const SolutionState& now, double factor) {
        const std::array measures{now.norms.reducible, now.norms.plain.value,
                                  now.correction.value_or(HUGE_VAL), now.shown_error};
        bool gained = false;
        for (std::size_t k = 0; k < measures.size(); ++k) {
            gained |= measures[k] < factor * lowest_[k];
            lowest_[k] = std::min(lowest_[k], measures[k]);
        }
        return gained;
    }

private:
    std::array<double, 4> lowest_{HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL};
};

/// The one test of every method and starting guess. The plain and the prepared residual must meet
/// the tolerance, and the estimated error `error_allowance` times that. Where rounding keeps a
/// residual above the tolerance, the error must meet the tolerance itself. A caller may also name a
/// plain residual that is enough whatever the error.
class StoppingTest {
public:
    static constexpr double error_allowance = 100;

    /// Both are relative to b.
    StoppingTest(double tolerance, double enough) : tolerance_(tolerance), enough_(enough) {}

    [[nodiscard]] bool is_enough(const ResidualNorms& norms) const {
        return enough_ > 0 && norms.plain.value <= enough_;
    }
    /// The prepared residual at which the plain one will be small enough, if they fall in step.
    [[nodiscard]] double goal(const ResidualNorms& norms) const {
        return std::max(tolerance_,
                        enough_ > 0 ? enough_ / norms.plain.value * norms.reducible : 0);
    }

    [[nodiscard]] bool residuals_meet(const ResidualNorms& norms) const;
    /// Whether each residual meets the tolerance or is as small as rounding allows.
    [[nodiscard]] bool residuals_settle(const ResidualNorms& norms) const;
    /// Whether rounding is so far above the tolerance that no further pass could meet it.
    [[nodiscard]] bool out_of_reach(const ResidualNorms& norms) const;
    [[nodiscard]] bool only_unreachable_left(const ResidualNorms& norms) const;
    [[nodiscard]] double largest_error(const ResidualNorms& norms) const;

    /// The factor by which a pass should reduce the residual, given the error that x is thought to
    /// have.
    [[nodiscard]] double reduction(const ResidualNorms& norms, double error) const;

private:
    double tolerance_;
    double enough_;
};

}  // namespace wavelane::krylov
