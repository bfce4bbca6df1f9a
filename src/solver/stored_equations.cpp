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

krylov::RowSizes StoredEquations::measure_rows(const double* b, const double* x) const {
    device::Executor& device = context().device;
    const auto [matrix, map] = given_rows();
    const linalg::WithGhosts whole(device, map, x);
    krylov::RowSizes sizes{{device, rows()}, {device, rows()}};
    device.launch(rows(), kernels::MeasureTerms{matrix, b, whole.data(), sizes.terms.data(),
                                                sizes.diagonal.data()});
    return sizes;
}

double StoredEquations::trace_size(const krylov::TraceQuery& query) const {
    Inspection inspection(context().device, builder_seconds_);
    const kernels::Csr matrix = preparation().is_transposed ? inspection.take(given_rows().matrix)
                                                            : given_matrix().for_setup();
    return search_
        .run(*this, {matrix, given_rows().map}, given_matrix().symmetric(), query, inspection)
        .size;
}

void StoredEquations::start_probe(double* weights, double* e) const {
    device::Executor& device = context().device;
    Inspection inspection(device, builder_seconds_);
    const kernels::StartProbe kernel{inspection.take(prepared_rows().matrix),
                                     static_cast<std::uint32_t>(first_row()),
                                     inspection.take(weights, rows()), inspection.take(e, rows())};
    device.builder().launch(rows(), kernel);
    if (kernel.e != e) {
        device.copy(weights, kernel.weights, rows());
        device.copy(e, kernel.e, rows());
    }
}

kernels::ProbeSums StoredEquations::probe_residual(const kernels::ProbeOfRows& probe) const {
    const auto [matrix, map] = prepared_rows();
    const linalg::WithGhosts whole(context().device, map, probe.e);
    return context().reduce(rows(),
                            kernels::ProbeResidual{{probe.weights, whole.data(), probe.r}, matrix});
}

}  // namespace wavelane::solver
