#include "krylov/equations.hpp"

#include <cmath>
#include <utility>

namespace wavelane::krylov {

Equations::Equations(const linalg::Context& context, Index rows)
    : context_(context), rows_(rows), ownership_(comm::Ownership::gathered(context.comm, rows)) {}

void Equations::relax_fixed_rows(const double* b, double* x) const {
    // Each sweep passes a value on to rows that are nine digits smaller, until double's range ends.
    constexpr int most_sweeps = 72;
    double last_change = HUGE_VAL;
    for (int sweep = 0; sweep < most_sweeps && has_fixed_rows(); ++sweep) {
        const linalg::Buffer<double> old = sweep_fixed_rows(b, x);
        context_.device.launch(rows_, kernels::Axpy{-1, x, old.data()});
        const double change = context_.reduce(rows_, kernels::LargestMagnitude{{}, old.data()});
        // A change that no longer falls is rounding.
        if (change == 0 || change >= std::exchange(last_change, change)) {
            return;
        }
    }
}

void Equations::correct(const double* b, const double* x, double rhs_scale,
                        double* solution) const {
    const Preparation prepared = preparation();
    if (prepared.right_nullspace != nullptr) {
        prepared.right_nullspace->remove_from(solution);
    }
    context_.device.launch(
        rows_, kernels::AddScaled{x, prepared.scale, 1 / rhs_scale, solution, prepared.units});
    relax_fixed_rows(b, solution);
}

linalg::Buffer<double> Equations::weights_of_unknowns(std::span<const double> field_weights,
                                                      Index length) const {
    if (field_weights.empty()) {
        return {};
    }
    linalg::Buffer<double> weights(context_.device, length);
    preparation().fields->fill(field_weights, weights.data());
    return weights;
}

double Equations::largest_change(kernels::AnyVector solution,
                                 std::span<const double> field_weights) const {
    const Preparation prepared = preparation();
    const auto largest = [&](kernels::AnyVector x, const double* units) {
        return field_weights.empty()
                   ? context_.reduce(rows_, kernels::LargestMagnitude{{}, x, nullptr, units})
                   : prepared.fields->largest(x, units, field_weights);
    };
    if (!has_reactions()) {
        return std::fabs(prepared.scale) * largest(solution, prepared.units);
    }
    const auto zero = linalg::Buffer<double>::zeros(context_.device, rows_);
    const linalg::Buffer<double> change(context_.device, rows_);
    context_.device.launch(rows_, kernels::Convert<double>{solution, change.data()});
    correct(zero.data(), zero.data(), 1, change.data());
    return largest(change.data(), nullptr);
}

}  // namespace wavelane::krylov
