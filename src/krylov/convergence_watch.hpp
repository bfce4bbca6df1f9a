#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>

#include "krylov/method.hpp"
#include "krylov/refinement.hpp"

namespace wavelane::krylov {

struct MethodLimits {
    /// Iterations that may pass without a new lowest residual.
    int patience = 0;
    /// Iterations after which the method is abandoned.
    int budget = INT32_MAX;
    /// Asked now and then, with the iterations that the method still seems to need.
    std::function<bool(double)> should_abandon;
    Deadline deadline;
    int first_review = 32;  ///< When it is first asked. The intervals then double.
};

/// Follows one method's residuals, to tell when it is not worth going on.
class ConvergenceWatch {
public:
    ConvergenceWatch(const MethodLimits& limits, double start)
        : limits_(limits),
          lowest_(start),
          lowest_at_review_(start),
          next_review_(limits.first_review) {}

    /// Sets the residual that the method is heading for.
    void aim_at(double goal) { goal_ = goal; }

    bool go_on(double residual) {
        constexpr double divergence = 1e12;
        ++iterations_;
        if (residual < 0.99 * lowest_) {
            lowest_ = residual;
            last_gain_ = iterations_;
        }
        if (iterations_ == next_review_) {
            review();
        }
        abandoned_ |= iterations_ >= limits_.budget;
        out_of_time_ = limits_.deadline.passed();
        return !abandoned_ && !out_of_time_ && residual < divergence * lowest_ &&
               iterations_ - last_gain_ <= std::max(limits_.patience, last_gain_ / 2);
    }
    void restart_from(double residual) {
        lowest_at_review_ *= residual / lowest_;
        lowest_ = residual;
        last_gain_ = iterations_;
    }

    /// The most of a residual that may be left for a pass to count as a gain. One that met its own
    /// target must show it; a restart cycle need only creep on.
    static double least_gain(const PassResult& pass) {
        return pass.stop == kernels::Stop::running ? 0.999 : 0.9;
    }
    /// Why the method should not have another pass, if it should not.
    [[nodiscard]] std::optional<Ending> failure(const PassResult& pass, bool gained) const {
        if (pass.stop == kernels::Stop::indefinite_matrix) {
            return Ending::indefinite_matrix;
        }
        if (pass.stop == kernels::Stop::indefinite_preconditioner) {
            return Ending::indefinite_preconditioner;
        }
        if (out_of_time_ && pass.stop == kernels::Stop::running) {
            return Ending::out_of_time;
        }
        if ((pass.interrupted && !out_of_time_) || !gained) {
            return abandoned_ ? Ending::abandoned : Ending::stagnated;
        }
        return std::nullopt;
    }

private:
    void review() {
        const double gained = std::max(1e-3, std::log(lowest_at_review_ / lowest_));
        const double pace = (iterations_ - last_review_) / gained;
        // A method that has kept slowing down, as CG does on edge elements, is taken to go on so.
        constexpr int first_to_show_a_trend = 64;
        const double slowing = iterations_ >= first_to_show_a_trend && last_pace_ > 0
                                   ? std::max(1.0, pace / last_pace_)
                                   : 1;
        const double needed = std::log(lowest_ / goal_) * pace * slowing * slowing;
        last_pace_ = pace;
        // A residual often stands still at first, so an early rate is believed only so far.
        constexpr double furthest_forecast = 8;
        abandoned_ = limits_.should_abandon &&
                     limits_.should_abandon(std::min(needed, furthest_forecast * iterations_));
        lowest_at_review_ = lowest_;
        last_review_ = iterations_;
        next_review_ = iterations_ < INT32_MAX / 2 ? 2 * iterations_ : 0;
    }

    const MethodLimits& limits_;
    double goal_ = 0;
    double lowest_;
    double lowest_at_review_;
    double last_pace_ = 0;  ///< Iterations for a factor of e, up to the last review.
    int iterations_ = 0;
    int last_gain_ = 0;
    int last_review_ = 0;
    int next_review_;
    bool abandoned_ = false;
    bool out_of_time_ = false;
};

}  // namespace wavelane::krylov
