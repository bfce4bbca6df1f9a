// The benchmark's procedure (Dongarra, Heroux and Luszczek, 2016).

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "device/stopwatch.hpp"
#include "hpcg/checks.hpp"
#include "hpcg/coloured_system.hpp"
#include "hpcg/options.hpp"
#include "hpcg/rating.hpp"
#include "hpcg/reference.hpp"
#include "wavelane/error.hpp"
#include "wavelane/hpcg.hpp"

namespace wavelane {
namespace hpcg {
namespace {

using device::Stopwatch;
using Announce = std::function<void(std::string_view)>;

double main_memory() {
    return static_cast<double>(sysconf(_SC_PHYS_PAGES)) *
           static_cast<double>(sysconf(_SC_PAGESIZE));
}

/// The system would grant the memory, and end the process once it is used.
void refuse_if_beyond_main_memory(device::Executor& device, const HpcgGrid& grid) {
    constexpr double peak_bytes_per_row = 1300;
    const double needed = peak_bytes_per_row * static_cast<double>(grid.rows());
    if (device.builder().traits().shares_host_memory && needed > main_memory()) {
        throw DeviceError(
            fmt::format("a grid of {} x {} x {} needs about {:.0f} GB, and this machine has {:.0f} "
                        "GB. Use a smaller grid.",
                        grid.nx, grid.ny, grid.nz, 1e-9 * needed, 1e-9 * main_memory()));
    }
}

/// Finds how many iterations match the reference, and how many such solves fill the time.
void calibrate(Solver& solver, const double* b, double seconds, HpcgResult& result) {
    constexpr int most_iterations = 500;
    const double target = result.reference_history.back() * (1 + 1e-6);
    const Stopwatch clock;
    const Convergence course = solver.solve(b, target, most_iterations);
    result.solves = static_cast<std::int64_t>(seconds / clock.seconds()) + 1;
    result.iterations = std::max(course.iterations(), reference_iterations);
    result.checks.push_back({"iterations", iterations_needed(course), most_iterations});
}

void time_solves(Solver& solver, const double* b, HpcgResult& result) {
    Variance variance;
    const Stopwatch clock;
    for (std::int64_t solve = 0; solve < result.solves; ++solve) {
        const Convergence course = solver.solve(b, 0, result.iterations);
        // A solve that broke down has not done the work that it would be credited with.
        variance.add(course.iterations() == result.iterations ? course.history.back() : NAN);
        result.history = course.history;
    }
    result.solve_seconds = clock.seconds();
    result.largest_error = solver.largest_error();
    result.checks.push_back({"residual_variance", variance.value(), 1e-6});
}

HpcgResult run(sparse::Context context, const HpcgOptions& options, const Announce& announce) {
    device::Executor& device = context.device;
    HpcgResult result{.grid = options.grid};
    Stopwatch clock;
    const auto lap = [&] {
        device.wait();
        return std::exchange(clock, {}).seconds();
    };

    announce("Generating the problem");
    Problem problem = generate_problem(device.builder(), options.grid);
    result.setup_seconds = lap();

    // This comes before the reference run, which takes the problem away from the builder.
    announce("Reordering the problem");
    ColouredCycle cycle(device, problem);
    const ColouredLevel& finest = cycle.finest();
    ColouredMatrix matrix(device, finest);
    Solver solver(context, finest.rows(), matrix, cycle);
    result.optimization_seconds = lap();

    announce("Running the reference iterations");
    const Convergence reference = run_reference(context, std::move(problem));
    result.initial_residual = reference.initial_residual;
    result.reference_history = reference.history;
    result.reference_seconds = lap();

    announce("Checking the optimised solver");
    const auto spectral = check_spectrum(context, finest, matrix, cycle);
    result.checks = {
        spectral[0],
        spectral[1],
        {"matrix_asymmetry", departure_from_symmetry(device, finest.rows(), matrix), 1},
        {"cycle_asymmetry", departure_from_symmetry(device, finest.rows(), cycle), 1}};
    calibrate(solver, finest.b(), options.seconds, result);
    result.check_seconds = lap();

    announce(fmt::format("Timing {} solve{}", result.solves, result.solves == 1 ? "" : "s"));
    time_solves(solver, finest.b(), result);
    rate(result, main_memory());
    return result;
}

}  // namespace
}  // namespace hpcg

HpcgResult run_hpcg(const Device& device, const HpcgOptions& options,
                    const std::function<void(std::string_view)>& on_stage) {
    options.check();
    device::Executor& executor = device::executor_of(device);
    hpcg::refuse_if_beyond_main_memory(executor, options.grid);
    comm::Communicator alone;
    return hpcg::run(
        {executor, alone}, options, on_stage ? on_stage : [](std::string_view) {});
}

}  // namespace wavelane
