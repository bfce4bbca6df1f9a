#include "heat/matrix_steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "device/stopwatch.hpp"
#include "heat/stepping.hpp"
#include "sparse/renumbering.hpp"
#include "sparse/sliced_matrix.hpp"
#include "wavelane/error.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::heat {
namespace {

using device::Buffer;

/// Calls `visit(row, column, value)` for every entry.
template <class Matrix, class Visit>
void for_each_entry(Matrix& matrix, const Visit& visit) {
    for (Index row = 0; row < matrix.rows(); ++row) {
        for (Offset k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
            visit(row, matrix.columns[k], matrix.values[k]);
        }
    }
}

sparse::SlicedMatrix<double> to_device(device::Executor& device, const CsrView& matrix) {
    device::Executor& builder = device.builder();
    auto sliced = sparse::to_sliced<double>(
        builder, sparse::DeviceCsr::upload(builder, matrix).view(), matrix.rows(), matrix.rows());
    sliced.move_to(device);
    return sliced;
}

/// Forward Euler: each step is one product with I − dt M⁻¹K.
void run_explicit(device::Executor& device, LumpedSystem system, const HeatOptions& options,
                  HeatResult& result) {
    const device::Stopwatch setup;
    const Index nodes = system.stiffness.rows();
    for_each_entry(system.stiffness, [&](Index row, Index column, double& value) {
        const double mass = system.mass[row];
        value = (row == column ? 1 : 0) - (mass > 0 ? result.step_length / mass * value : 0);
    });
    const Device host = Device::open("cpu");
    device::Executor& cpu = device::executor_of(host);
    const auto order = options.reorder
                           ? sparse::Renumbering::if_it_pays(cpu, system.stiffness.view())
                           : std::nullopt;
    const auto step = to_device(device, order ? order->view() : system.stiffness.view());
    std::vector<double> ordered = result.field;
    if (order) {
        order->to_new(cpu, result.field.data(), ordered.data());
    }
    Buffer<double> from(device, ordered);
    Buffer<double> to(device, nodes);
    const Buffer<double> unused_product(device, 1);
    device.wait();
    result.setup_seconds += setup.seconds();

    const device::Stopwatch solve;
    const int batch = static_cast<int>(1e9 / static_cast<double>(system.stiffness.nonzeros())) + 1;
    advance_in_batches(options, result.steps, batch, [&](int count) {
        for (int k = 0; k < count; ++k) {
            device.launch(kernels::Multiply<double>{step.view(), from.data(), to.data(),
                                                    unused_product.data()});
            std::swap(from, to);
        }
        device.wait();
        return true;
    });
    result.solve_seconds = solve.seconds();
    device.copy((order ? ordered : result.field).data(), from.data(), nodes);
    if (order) {
        order->to_old(cpu, ordered.data(), result.field.data());
    }
}

/// M + dt K, with each kept node cut loose.
CsrMatrix implicit_matrix(const LumpedSystem& system, double step) {
    const CsrMatrix& stiffness = system.stiffness;
    const std::vector<double>& mass = system.mass;
    // A kept node's equation is 'no change', whatever its scale; this one suits its company.
    const double kept_diagonal =
        std::max(std::ranges::max(mass), step * std::ranges::max(stiffness.values));
    CsrMatrix matrix{.column_count = stiffness.rows()};
    matrix.row_offsets.resize(stiffness.row_offsets.size());
    for_each_entry(stiffness, [&](Index row, Index column, double value) {
        if (row == column || (mass[row] > 0 && mass[column] > 0)) {
            matrix.columns.push_back(column);
            matrix.values.push_back(mass[row] > 0 ? (row == column ? mass[row] : 0) + step * value
                                                  : kept_diagonal);
            matrix.row_offsets[row + 1] = std::ssize(matrix.values);
        }
    });
    return matrix;
}

/// Backward Euler, solved for the change: (M + dt K) δ = −dt K u. The solver's tolerance is then
/// relative to the change, however high the temperatures are.
void run_implicit(const Device& device, LumpedSystem system, const HeatOptions& options,
                  HeatResult& result) {
    const device::Stopwatch setup;
    // With high contrasts, rounding stops the solver short of its own tolerance.
    constexpr double noteworthy_residual = 1e-6;
    constexpr double acceptable_residual = 1e-3;
    // A flow this small is about to underflow.
    constexpr double settled = 1e-280;
    const Index nodes = system.stiffness.rows();
    const CsrMatrix matrix = implicit_matrix(system, result.step_length);
    Solver solver(matrix.view(), {.method = Method::cg, .preconditioner = Preconditioner::amg},
                  device);
    for_each_entry(system.stiffness, [&](Index row, Index /*column*/, double& value) {
        value *= system.mass[row] > 0 ? -result.step_length : 0;
    });
    // The solver takes vectors from the host or from a GPU, which is where a builder keeps them.
    device::Executor& builder = device::executor_of(device).builder();
    const auto flow = to_device(builder, system.stiffness.view());
    Buffer<double> field(builder, result.field);
    Buffer<double> change(builder, nodes);
    const Buffer<double> rhs(builder, nodes);
    const Buffer<double> unused_product(builder, 1);
    builder.wait();
    result.setup_seconds += setup.seconds();

    const device::Stopwatch solve;
    int done = 0;
    double worst_residual = 0;
    advance_in_batches(options, result.steps, 1, [&](int /*count*/) {
        builder.launch(kernels::Multiply<double>{flow.view(), field.data(), rhs.data(),
                                                 unused_product.data()});
        if (builder.reduce(nodes, kernels::LargestMagnitude{{}, rhs.data()}) < settled) {
            done = result.steps;
            return false;
        }
        builder.zero(change.data(), nodes);
        const std::size_t size = nodes;
        const SolveReport report = solver.solve({rhs.data(), size}, {change.data(), size});
        result.iterations += report.iterations;
        if (!(report.residual <= acceptable_residual)) {
            result.failure = fmt::format(
                "step {} could not be solved (residual {:.1e}), and the field is that from before "
                "it; take shorter steps",
                done + 1, report.residual);
            return false;
        }
        worst_residual = std::max(worst_residual, report.residual);
        builder.launch(nodes, kernels::AddScaled{field.data(), 1, 1, change.data()});
        std::swap(field, change);
        ++done;
        return true;
    });
    result.steps = done;
    if (worst_residual > noteworthy_residual) {
        warn(options, fmt::format("rounding limited a step's change to a residual of {:.1e}; "
                                  "shorter steps are more exact.",
                                  worst_residual));
    }
    builder.wait();
    result.solve_seconds = solve.seconds();
    builder.copy(result.field.data(), field.data(), nodes);
}

}  // namespace

double LumpedSystem::longest_stable_step() const {
    std::vector<double> rates(mass.size());
    for_each_entry(stiffness, [&](Index row, Index column, double value) {
        rates[row] += mass[row] > 0 && mass[column] > 0 ? std::abs(value) / mass[row] : 0;
    });
    return 2 / std::ranges::max(rates);
}

void run_matrix_steps(const Device& device, LumpedSystem system, const HeatOptions& options,
                      HeatResult& result) {
    double fastest = 0;
    for (const double value : system.stiffness.values) {
        fastest = std::max(fastest, std::abs(result.step_length * value));
    }
    if (!(fastest < 1e300) || !(std::ranges::max(system.mass) < 1e300)) {
        throw InputError(
            "the coefficients and the step are too large for double precision; use other units");
    }
    if (options.implicit) {
        run_implicit(device, std::move(system), options, result);
    } else {
        run_explicit(device::executor_of(device), std::move(system), options, result);
    }
}

}  // namespace wavelane::heat
