#include "solver/stored_equations.hpp"

#include "linalg/ghost_values.hpp"

namespace wavelane::solver {

kernels::ResidualSums StoredEquations::residual(const kernels::ResidualTarget& target,
                                                const double* x, bool compensated) const {
    const auto [matrix, map] = given_rows();
    const linalg::WithGhosts whole(context().device, map, x);
    const kernels::ResidualOfRows of_rows{target, whole.data()};
    return compensated ? context().reduce(rows(), kernels::CompensatedResidual{of_rows, matrix})
                       : context().reduce(rows(), kernels::TrueResidual{of_rows, matrix});
}

void StoredEquations::relax_fixed_rows(const double* b, double* x) const {
    const auto [matrix, map] = given_rows();
    // The second sweep settles the couplings among these rows.
    for (int sweep = 0; sweep < 2 && has_fixed_rows(); ++sweep) {
        const linalg::Buffer<double> old = linalg::copy_with_ghosts(context().device, map, x);
        context().device.launch(
            rows(), kernels::RelaxFixedRows{matrix, preparation().units, b, old.data(), x});
    }
}

void StoredEquations::start_probe(double* weights, double* e) const {
    context().device.launch(
        rows(), kernels::StartProbe{prepared_rows().matrix, static_cast<std::uint32_t>(first_row()),
                                    weights, e});
}

kernels::ProbeSums StoredEquations::probe_residual(const kernels::ProbeOfRows& probe) const {
    const auto [matrix, map] = prepared_rows();
    const linalg::WithGhosts whole(context().device, map, probe.e);
    return context().reduce(rows(),
                            kernels::ProbeResidual{{probe.weights, whole.data(), probe.r}, matrix});
}

}  // namespace wavelane::solver
