#include "sparse/refinement.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "wavelane/error.hpp"

namespace wavelane::sparse {

/// Follows one method's residuals, to tell when it is not worth going on.
class Refinement::Watch {
public:
    Watch(const MethodLimits& limits, double start, double tolerance)
        : limits_(limits), tolerance_(tolerance), lowest_(start), lowest_at_review_(start) {}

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
        return !abandoned_ && residual < divergence * lowest_ &&
               iterations_ - last_gain_ <= std::max(limits_.patience, last_gain_ / 2);
    }
    void restart_from(double residual) {
        lowest_ = residual;
        last_gain_ = iterations_;
    }
    /// Why the method should not have another pass, if it should not.
    [[nodiscard]] std::optional<Ending> failure(const PassResult& pass, bool gained) const {
        if (pass.stop == kernels::Stop::indefinite_matrix) {
            return Ending::indefinite_matrix;
        }
        if (pass.stop == kernels::Stop::indefinite_preconditioner) {
            return Ending::indefinite_preconditioner;
        }
        if (pass.interrupted || !gained) {
            return abandoned_ ? Ending::abandoned : Ending::stagnated;
        }
        return std::nullopt;
    }

private:
    void review() {
        const double gained = std::max(std::log(lowest_at_review_ / lowest_), 1e-3);
        const double needed =
            std::log(lowest_ / tolerance_) / gained * (iterations_ - last_review_);
        abandoned_ = limits_.should_abandon && limits_.should_abandon(needed);
        lowest_at_review_ = lowest_;
        last_review_ = iterations_;
        next_review_ = iterations_ < INT32_MAX / 2 ? 2 * iterations_ : 0;
    }

    const MethodLimits& limits_;
    double tolerance_;
    double lowest_;
    double lowest_at_review_;
    int iterations_ = 0;
    int last_gain_ = 0;
    int last_review_ = 0;
    int next_review_ = 32;
    bool abandoned_ = false;
};

Refinement::Refinement(const Context& context, const SystemMatrix& matrix,
                       const TrueResidual& residual, RefinementLimits limits, double* x,
                       double* scratch)
    : context_(context), matrix_(matrix), residual_(residual), limits_(std::move(limits)), x_(x) {
    const double largest = context.reduce(matrix.rows(), kernels::LargestMagnitude{{}, x});
    if (std::isinf(largest)) {
        throw InputError("the starting guess has a value that is not finite; fill it with zeros");
    }
    x_is_zero_ = largest == 0;
    const bool zero_rhs = residual.scaled_rhs_norm() == 0;
    if (!x_is_zero_ && !zero_rhs) {
        norms_ = residual.evaluate(x, scratch);
    }
    // The digits of a guess this bad would drown those of the answer.
    constexpr double hopeless = 1e10;
    if (zero_rhs || norms_.whole > hopeless) {
        context.device.zero(x, matrix.rows());
        x_is_zero_ = true;
        norms_ = zero_rhs ? ResidualNorms{0, 0, 0} : ResidualNorms{};
    }
    history_.push_back(norms_.whole);
}

bool Refinement::only_unreachable_left() const {
    return residual_.unreachable() > limits_.tolerance && norms_.reducible <= limits_.tolerance;
}

/// A little under the tolerance, since the estimate and the true residual drift apart.
double Refinement::pass_target() const {
    const double share = residual_.unreachable() / limits_.tolerance;
    const double wanted = 0.98 * limits_.tolerance * (share < 1 ? std::sqrt(1 - share * share) : 1);
    const double least_gain = iterations() > 0 ? 0.5 : 1;
    constexpr double most_gain = 1e-14;
    return std::clamp(wanted, most_gain * norms_.reducible, least_gain * norms_.reducible);
}

void Refinement::note(double residual) {
    history_.push_back(residual);
    if (limits_.on_progress) {
        limits_.on_progress(iterations(), residual);
    }
}

void Refinement::try_correction(double* candidate, double* r) {
    context_.device.launch(matrix_.rows(), kernels::AddScaled{x_, matrix_.scaled().scale,
                                                              1 / residual_.scale(), candidate});
    const ResidualNorms norms = residual_.evaluate(candidate, r);
    const bool better = residual_.unreachable() > limits_.tolerance
                            ? norms.reducible < norms_.reducible
                            : norms.whole < norms_.whole;
    if (better) {
        context_.device.launch(matrix_.rows(), kernels::Convert<double>{candidate, x_});
        x_is_zero_ = false;
        norms_ = norms;
    }
}

double Refinement::begin_pass(double* r) {
    norms_ = residual_.evaluate(x_is_zero_ ? nullptr : x_, r);
    return residual_.scaled_rhs_norm();
}

void Refinement::end_pass(const std::vector<double>& estimates, double* correction,
                          double* scratch) {
    history_.insert(history_.end(), estimates.begin(), estimates.end() - 1);
    try_correction(correction, scratch);
    note(norms_.whole);
}

Ending Refinement::run(Iteration& method, const MethodLimits& method_limits) {
    using kernels::Stop;
    if (norms_.whole <= limits_.tolerance) {
        return Ending::converged;
    }
    const double unit = begin_pass(method.residual());
    Watch watch(method_limits, norms_.reducible, limits_.tolerance);
    while (!only_unreachable_left() && iterations() < limits_.max_iterations) {
        const double before = norms_.reducible;
        const int done = iterations();
        const PassResult pass =
            method.run({unit * before, unit * pass_target(), limits_.max_iterations - done,
                        [&](double estimate) {
                            note(std::hypot(estimate / unit, residual_.unreachable()));
                            return watch.go_on(estimate / unit);
                        }});
        if (pass.iterations > 0) {
            try_correction(method.correction(), method.residual());
        }
        if (iterations() < done + pass.iterations) {
            note(norms_.whole);
        }
        if (norms_.whole <= limits_.tolerance) {
            return Ending::converged;
        }
        // A pass that met its own target must show it; a restart cycle need only creep on.
        const bool gained = norms_.reducible < (pass.stop == Stop::running ? 0.999 : 0.9) * before;
        if (only_unreachable_left() ||
            (iterations() >= limits_.max_iterations && !pass.interrupted)) {
            break;
        }
        if (!gained && norms_.whole <= 4 * norms_.rounding) {
            return Ending::at_rounding_level;
        }
        if (const std::optional<Ending> failure = watch.failure(pass, gained)) {
            return *failure;
        }
        if (pass.stop == Stop::reached) {
            watch.restart_from(norms_.reducible);
        }
    }
    return only_unreachable_left() ? Ending::inconsistent : Ending::out_of_iterations;
}

}  // namespace wavelane::sparse
