#include "solver/stored_equations.hpp"

#include "linalg/ghost_values.hpp"
#include "solver/tail_relaxation.hpp"

namespace wavelane::solver {

kernels::ResidualSums StoredEquations::residual(const kernels::ResidualTarget& target,
                                                const double* x, bool compensated) const {
    const auto [matrix, map] = given_rows();
    const linalg::WithGhosts whole(context().device, map, x);
    const kernels::ResidualOfRows of_rows{target, whole.data()};
    return compensated ? context().reduce(rows(), kernels::CompensatedResidual{of_rows, matrix})
                       : context().reduce(rows(), kernels::TrueResidual{of_rows, matrix});
}

linalg::Buffer<double> StoredEquations::sweep_fixed_rows(const double* b, double* x) const {
    const auto [matrix, map] = given_rows();
    linalg::Buffer<double> old = linalg::copy_with_ghosts(context().device, map, x);
    context().device.launch(rows(),
                            kernels::RelaxFixedRows{matrix, preparation().units, b, old.data(), x});
    return old;
}

linalg::Buffer<double> StoredEquations::terms_of_rows(const double* b, const double* x) const {
    device::Executor& device = context().device;
    const auto [matrix, map] = given_rows();
    const linalg::WithGhosts whole(device, map, x);
    linalg::Buffer<double> terms(device, rows());
    device.launch(rows(), kernels::MeasureTerms{matrix, b, whole.data(), terms.data()});
    return terms;
}

kernels::ComponentwiseSums StoredEquations::test_components(
    const kernels::ComponentwiseTest& test, std::span<const double> field_weights) const {
    device::Executor& device = context().device;
    const auto [matrix, map] = given_rows();
    const linalg::Buffer<double> weights = weights_of_unknowns(field_weights, matrix.width());
    if (!field_weights.empty()) {
        linalg::fetch_ghosts(device, map, weights.data());
    }
    const linalg::WithGhosts whole(device, map, test.x);
    Inspection inspection(device, builder_seconds_);
    kernels::TestComponents kernel{test, rows_on_builder(inspection),
                                   inspection.take(weights.data(), weights.size())};
    kernel.b = inspection.take(test.b, rows());
    kernel.x = inspection.take(whole.data(), matrix.width());
    kernel.correction = inspection.take(test.correction, rows());
    kernel.units = inspection.take(test.units, rows());
    return context().builder().reduce(rows(), kernel);
}

bool StoredEquations::relax_tail(const krylov::Tail& tail, const krylov::Deadline& deadline) const {
    device::Executor& device = context().device;
    // An accelerator's passes are quicker than the host's relaxation.
    if (context().comm.largest(!device.traits().shares_host_memory)) {
        return false;
    }
    device.wait();
    const int workers = context().comm.largest(std::max(device.traits().serial_workers, 1));
    return solver::relax_tail(given_rows(), preparation().symmetric, tail, workers, deadline);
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
