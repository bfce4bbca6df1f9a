#include "electrode/refinement.hpp"

#include <fmt/core.h>

namespace wavelane::electrode {
namespace {

using kernels::Stop;

void explain(const Goal& goal, Stop last_stop, ElectrodeReport& report) {
    if (report.iterations >= goal.max_iterations) {
        report.status = Status::max_iterations;
        report.diagnosis = fmt::format(
            "the limit of {} iterations was reached; allow more, or check that the Gaussians are "
            "no wider than the atoms' spacing",
            goal.max_iterations);
    } else if (goal.mantissa_bits < Rounding::full_bits) {
        report.status = Status::stalled;
        report.diagnosis = fmt::format(
            "refinement stalled: {} mantissa bits are too few for this system; use more",
            goal.mantissa_bits);
    } else if (last_stop == Stop::reached) {
        report.status = Status::stalled;
        report.diagnosis =
            "the residual stalled at the rounding of a double; ask for less accuracy";
    } else {
        report.status = Status::breakdown;
        report.diagnosis = fmt::format(
            "the electrodes' matrix is not positive definite; {}check that the Gaussians are no "
            "wider than the atoms' spacing, and the units of η",
            goal.has_given_tolerances ? "tighten the Ewald tolerances, and " : "");
    }
}

}  // namespace

Refinement::Refinement(std::unique_ptr<Corrector> corrector, Index size, bool unconstrained,
                       int max_iterations)
    : corrector_(std::move(corrector)) {
    if (!unconstrained) {
        return;
    }
    pattern_.assign(size, 1.0 / size);
    pattern_potential_ = corrector_->product(pattern_);
    // Any pattern of negative energy will do. The one that makes an equal potential everywhere
    // always does, because it is not coupled to the rest, but it costs a solve.
    if (dot(pattern_, pattern_potential_) >= 0 || corrector_->is_factored()) {
        ElectrodeReport unused;
        solve(Vector(size), {1.0, 1e-10 * root_mean_square(pattern_potential_), max_iterations},
              pattern_, unused);
        pattern_potential_ = corrector_->product(pattern_);
    }
    pattern_energy_ = dot(pattern_, pattern_potential_);
}

double Refinement::total_response(const Vector& residual) const {
    return pattern_.empty()
               ? 0
               : largest_magnitude(pattern_) * std::fabs(dot(pattern_, residual) / pattern_energy_);
}

double Refinement::total_gain() const {
    Vector signs(pattern_.size());
    std::ranges::transform(pattern_, signs.begin(),
                           [](double charge) { return std::copysign(1.0, charge); });
    return total_response(signs);
}

void Refinement::eliminate_pattern(bool wanted) {
    if (wanted != eliminating_) {
        Vector coupling = pattern_potential_;
        shift_to_total(coupling, 0);
        corrector_->subtract_outer_product(coupling, wanted ? 1 / pattern_energy_ : 0);
        eliminating_ = wanted;
    }
}

Vector Refinement::residual_of(const Vector& b, const Vector& charges, bool constrained) {
    Vector residual = b;
    if (std::ranges::any_of(charges, [](double charge) { return charge != 0; })) {
        add_multiple(residual, -1, corrector_->product(charges));
    }
    if (constrained) {
        shift_to_total(residual, 0);
    }
    return residual;
}

Stop Refinement::improve(const Goal& goal, double tolerance, Vector residual, Vector& charges,
                         ElectrodeReport& report) {
    if (eliminating_) {
        const double amount = dot(pattern_, residual) / pattern_energy_;
        add_multiple(charges, amount, pattern_);
        add_multiple(residual, -amount, pattern_potential_);
    }
    shift_to_total(residual, 0);
    const double root_size = std::sqrt(static_cast<double>(charges.size()));
    const double start = root_mean_square(residual);
    // Narrow terms gain no more than their own precision in a pass, whatever the recurrence says.
    const double attainable = start * std::min(0.1, std::ldexp(1.0, 2 - goal.mantissa_bits));
    const double target = std::max(0.8 * tolerance, attainable);
    if (start <= target) {
        return Stop::reached;
    }
    const auto observe = [&](double norm) {
        report.history.push_back(norm / root_size);
        if (goal.on_progress) {
            goal.on_progress(static_cast<int>(report.history.size()) - 1, report.history.back());
        }
        return true;
    };
    Vector& correction = residual;
    const sparse::PassResult pass = corrector_->correct(
        {start * root_size, target * root_size, goal.max_iterations - report.iterations, observe},
        correction);
    report.iterations += pass.iterations;
    shift_to_total(correction, 0);
    add_multiple(charges, 1, correction);
    if (eliminating_) {
        add_multiple(charges, -dot(pattern_potential_, correction) / pattern_energy_, pattern_);
    }
    return pass.stop;
}

void Refinement::solve(const Vector& b, const Goal& goal, Vector& charges,
                       ElectrodeReport& report) {
    eliminate_pattern(!goal.total);
    if (goal.total) {
        shift_to_total(charges, *goal.total);
    }
    Vector best = charges;
    report.residual = HUGE_VAL;
    double tolerance = goal.tolerance;
    Stop stop = Stop::reached;
    for (int pass = 0, idle_passes = 0;; ++pass) {
        Vector residual = residual_of(b, charges, goal.total.has_value());
        const double norm = root_mean_square(residual);
        if (std::ssize(report.history) <= report.iterations) {
            report.history.push_back(norm);
        }
        if (norm <= tolerance) {
            const double excess = goal.excess ? goal.excess(residual) : 0;
            if (excess <= 1) {
                report.status = Status::converged;
                report.residual = norm;
                return;
            }
            tolerance = norm / excess;
        }
        idle_passes = norm < 0.7 * report.residual ? 0 : idle_passes + 1;
        if (norm < report.residual) {
            report.residual = norm;
            best = charges;
        }
        if (idle_passes == 2 || !std::isfinite(norm) || report.iterations >= goal.max_iterations) {
            break;
        }
        report.refinements += pass > 0 ? 1 : 0;
        stop = improve(goal, tolerance, std::move(residual), charges, report);
    }
    charges = std::move(best);
    explain(goal, stop, report);
}

}  // namespace wavelane::electrode
