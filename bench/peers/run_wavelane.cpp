// Solves the system in a workspace with wavelane's defaults. Usage: run-wavelane FOLDER
#include <iostream>
#include <optional>
#include <utility>

#include "meters.hpp"
#include "wavelane/solver.hpp"
#include "workspace.hpp"

namespace wavelane::bench {
namespace {

void run(const Workspace& workspace) {
    const Device device = Device::open("cpu", {.threads = cores});
    Measurement measured{.idle_bytes = peak_resident_bytes()};

    const Shape shape = workspace.shape.read().front();
    const CsrMatrix matrix{shape.rows, workspace.row_offsets.read(), workspace.columns.read(),
                           workspace.values.read()};
    const std::vector<double> b = workspace.rhs.read();
    std::vector<double> x(b.size());
    SolverOptions options{.tolerance = tolerance};
    options.multigrid.block_size = shape.block_size > 1 ? shape.block_size : 0;
    options.multigrid.near_nullspace = {shape.rows, shape.near_nullspace_count,
                                        workspace.near_nullspace.read()};

    std::optional<Solver> solver;
    measured.setup_seconds =
        seconds_of([&] { solver.emplace(matrix.view(), std::move(options), device); });
    measured.solve_seconds =
        seconds_of([&] { measured.iterations = solver->solve(b, x).iterations; });
    measured.peak_bytes = peak_resident_bytes();

    workspace.solution.append(x);
    workspace.measurement.write({&measured, 1});
}

}  // namespace
}  // namespace wavelane::bench

int main(int argc, char** argv) {
    try {
        const std::vector<std::string> arguments(argv + 1, argv + argc);
        wavelane::bench::run({arguments.at(0)});
    } catch (const std::exception& error) {
        std::cerr << "run-wavelane: " << error.what() << '\n';
        return 1;
    }
}
