#include "solver/cost_model.hpp"

#include <algorithm>
#include <cmath>

#include "solver/trust.hpp"

namespace wavelane::solver {
namespace {

// The constants were fitted to finite elements, finite volumes and waves of 5e4 to 1e6 rows, on one
// Zen 3 core. docs/performance.md has the model's score on other systems.

/// Over this skew, which is a cell Péclet number of about 0.2, Chebyshev smoothing begins to fail.
constexpr double skew_of_flow = 0.08;
constexpr double stiff_diagonal_range = 1e3;

/// An H100 iterates as fast as so many cores, but no solve on it takes under 10 ms.
constexpr double cores_in_a_gpu = 150;
constexpr double least_seconds_of_solve = 0.01;
constexpr double least_seconds_of_gpu_iteration = 1e-4;
/// Cores share their memory's bandwidth, so n of them are this power of n times as fast.
constexpr double scaling_of_cores = 0.8;

/// Seconds for each entry of the matrix.
double rate_of_solve(Kind kind) {
    switch (kind) {
        case Kind::waves:
            return 2e-6;
        case Kind::flow:
            return 1.4e-6;
        case Kind::drift:
            return 4.5e-7;
        case Kind::diffusion:
            return 1.5e-7;
        case Kind::stiff:
            return 8e-7;
        case Kind::high_order:
            break;
    }
    return 2.5e-7;
}

double rate_of_iteration(const Spec& spec) {
    constexpr double product = 2e-9;
    constexpr double aggregation = 1.3e-9;
    constexpr double classical = 1e-8;
    constexpr double ilu = 3e-9;
    constexpr double ilu_smoother = 8e-9;
    constexpr double orthogonalization = 4e-9;
    const bool multigrid = spec.contains("amg");
    double rate = product + (spec.kind.ends_with("gmres") ? orthogonalization : 0);
    if (multigrid) {
        rate += spec.contains("classical") ? classical : aggregation;
    }
    if (spec.contains("ilu")) {
        rate += multigrid ? ilu_smoother : ilu;
    }
    return spec.kind == "bicgstab" ? 2 * rate : rate;
}

/// The matrix's entries, over the speed of all devices in cores.
double entries_for_a_core(const PreparedSystem& system) {
    const linalg::Context& context = system.context();
    const device::Traits& traits = context.device.traits();
    const double devices =
        context.comm.sum(traits.busy_lanes > 0 ? 1.0 / context.device.sharers() : 0);
    const double cores = context.comm.sum(std::max(traits.serial_workers, 1));
    return static_cast<double>(system.preconditioning_matrix().total_nonzeros()) /
           std::max(cores_in_a_gpu * devices, std::pow(cores, scaling_of_cores));
}

}  // namespace

Kind kind_of(const PreparedSystem& system) {
    const linalg::SystemMatrix& matrix = system.preconditioning_matrix();
    const kernels::WholeFindings& found = matrix.findings();
    const bool complex = system.stored().field() != linalg::Field::real;
    if (matrix.diagonal_fault() != linalg::DiagonalFault::none ||
        (matrix.symmetric() ? matrix.has_negative_energy() : complex)) {
        return Kind::waves;
    }
    if (!matrix.symmetric()) {
        return matrix.skew() > skew_of_flow ? Kind::flow : Kind::drift;
    }
    if (suits_aggregation(matrix)) {
        return Kind::diffusion;
    }
    return found.largest_diagonal > stiff_diagonal_range * found.smallest_diagonal
               ? Kind::stiff
               : Kind::high_order;
}

double iterative_seconds(const PreparedSystem& system, Kind kind) {
    // Multigrid spends less on each entry of a longer row.
    constexpr double longest_row = 25;
    const linalg::SystemMatrix& matrix = system.preconditioning_matrix();
    const double row =
        static_cast<double>(matrix.total_nonzeros()) / static_cast<double>(matrix.total_rows());
    const double share = kind == Kind::high_order ? std::min(1.0, longest_row / row) : 1;
    return least_seconds_of_solve + share * rate_of_solve(kind) * entries_for_a_core(system);
}

double iteration_seconds(const PreparedSystem& system, const Spec& spec) {
    const bool on_gpu =
        system.context().comm.largest(system.context().device.traits().busy_lanes > 0);
    return (on_gpu ? least_seconds_of_gpu_iteration : 0) +
           rate_of_iteration(spec) * entries_for_a_core(system);
}

}  // namespace wavelane::solver
