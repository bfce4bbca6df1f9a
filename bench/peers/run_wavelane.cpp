// Solves the system in a workspace with wavelane's defaults, on a GPU, on threads, or under
// mpiexec on ranks.
// Usage: run-wavelane FOLDER
#include <iostream>
#include <optional>
#include <utility>

#include "comm/ownership.hpp"
#include "meters.hpp"
#include "wavelane/solver.hpp"
#include "workspace.hpp"

namespace wavelane::bench {
namespace {

LocalRows read_rows(const Workspace& workspace, GlobalIndex first, GlobalIndex end) {
    LocalRows rows{workspace.row_offsets.read(first, end + 1)};
    const Offset start = rows.row_offsets.front();
    const std::vector<Index> columns = workspace.columns.read(start, rows.row_offsets.back());
    rows.columns.assign(columns.begin(), columns.end());
    rows.values = workspace.values.read(start, rows.row_offsets.back());
    for (Offset& offset : rows.row_offsets) {
        offset -= start;
    }
    return rows;
}

SolverOptions read_options(const Workspace& workspace, const Shape& shape, GlobalIndex first,
                           GlobalIndex end) {
    SolverOptions options{.tolerance = tolerance};
    options.multigrid.block_size = shape.block_size > 1 ? shape.block_size : 0;
    Vectors& modes = options.multigrid.near_nullspace;
    modes = {static_cast<Index>(end - first), shape.near_nullspace_count};
    modes.values.resize((end - first) * modes.count);
    for (Index k = 0; k < modes.count; ++k) {
        const Offset start = Offset{k} * shape.rows;
        std::ranges::copy(workspace.near_nullspace.read(start + first, start + end),
                          modes.column(k).begin());
    }
    return options;
}

void run(const Workspace& workspace) {
    const Processes processes = Processes::launched();
    const comm::Communicator& comm = comm::communicator_of(processes);
    const Hardware hardware = workspace.hardware.read().front();
    const Device device =
        Device::open(hardware.gpu ? "cuda" : "cpu", {.threads = hardware.gpu   ? 0
                                                                : comm.alone() ? hardware.cores
                                                                               : 1,
                                                     .processes = processes});
    Measurement measured{.idle_bytes = comm.sum(peak_resident_bytes())};
    const auto seconds_on_all_ranks = [&](const auto& work) {
        comm.barrier();
        return comm.largest(seconds_of(work));
    };

    const Shape shape = workspace.shape.read().front();
    const auto owners = comm::Ownership::even(shape.rows, comm.size(), shape.block_size);
    const GlobalIndex first = owners.first(comm.rank());
    const GlobalIndex end = owners.end(comm.rank());
    const std::vector<double> b = workspace.rhs.read(first, end);
    std::vector<double> x(b.size());
    SolverOptions options = read_options(workspace, shape, first, end);

    CsrMatrix whole;
    std::optional<Solver> solver;
    const auto set_up = [&](const auto& matrix) {
        return seconds_on_all_ranks(
            [&] { solver.emplace(matrix.view(), std::move(options), device); });
    };
    if (comm.alone()) {
        whole = {shape.rows, workspace.row_offsets.read(), workspace.columns.read(),
                 workspace.values.read()};
        if (hardware.gpu) {
            // As for hypre, a first solve fills the memory pool.
            Solver(whole.view(), options, device).solve(b, x);
            std::ranges::fill(x, 0);
        }
        measured.setup_seconds = set_up(whole);
    } else {
        measured.setup_seconds = set_up(read_rows(workspace, first, end));
    }
    SolveReport report;
    measured.solve_seconds = seconds_on_all_ranks([&] { report = solver->solve(b, x); });
    measured.iterations = report.iterations;
    if (hardware.gpu) {
        measured.upload_seconds = solver->setup().upload_seconds + report.transfer_seconds;
        measured.setup_seconds -= solver->setup().upload_seconds;
        measured.solve_seconds -= report.transfer_seconds;
    }
    measured.peak_bytes = comm.sum(peak_resident_bytes());

    comm.collect(std::span<const double>(x),
                 [&](std::span<const double> part) { workspace.solution.append(part); });
    if (comm.rank() == 0) {
        workspace.measurement.write({&measured, 1});
    }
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
