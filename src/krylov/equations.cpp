#include "krylov/equations.hpp"

#include <cmath>

namespace wavelane::krylov {

Equations::Equations(const linalg::Context& context, Index rows)
    : context_(context), rows_(rows), ownership_(comm::Ownership::gathered(context.comm, rows)) {}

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
