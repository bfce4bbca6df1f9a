// Solves the system in a workspace with AMGCL's CG and smoothed aggregation.
// Usage: run-amgcl FOLDER double|float EPS_STRONG
// The linter reads this file even where AMGCL is absent.
#if __has_include(<amgcl/amg.hpp>)
#include <omp.h>

#include <amgcl/adapter/zero_copy.hpp>
#include <amgcl/amg.hpp>
#include <amgcl/backend/builtin.hpp>
#include <amgcl/backend/builtin_hybrid.hpp>
#include <amgcl/coarsening/smoothed_aggregation.hpp>
#include <amgcl/make_solver.hpp>
#include <amgcl/relaxation/chebyshev.hpp>
#include <amgcl/relaxation/spai0.hpp>
#include <amgcl/solver/cg.hpp>
#include <amgcl/value_type/static_matrix.hpp>
#include <iostream>
#include <optional>

#include "meters.hpp"
#include "workspace.hpp"

namespace wavelane::bench {
namespace {

constexpr int solid_block_size = 3;

template <typename Real>
using ScalarBackend = amgcl::backend::builtin<Real>;
template <typename Real>
using BlockBackend =
    amgcl::backend::builtin_hybrid<amgcl::static_matrix<Real, solid_block_size, solid_block_size>>;

template <template <typename> class Backend, template <typename> class Smoother, typename Real>
using Cg =
    amgcl::make_solver<amgcl::amg<Backend<Real>, amgcl::coarsening::smoothed_aggregation, Smoother>,
                       amgcl::solver::cg<Backend<double>>>;

/// With the 64-bit indices that AMGCL can use without a copy.
std::vector<std::ptrdiff_t> wide_columns(const Workspace& workspace) {
    const std::vector<Index> columns = workspace.columns.read();
    return {columns.begin(), columns.end()};
}

std::vector<double> near_nullspace_by_rows(const Workspace& workspace, const Shape& shape) {
    const std::vector<double> by_columns = workspace.near_nullspace.read();
    std::vector<double> by_rows(by_columns.size());
    for (std::size_t k = 0; k < by_rows.size(); ++k) {
        by_rows[k] = by_columns[k % shape.near_nullspace_count * shape.rows +
                                k / shape.near_nullspace_count];
    }
    return by_rows;
}

template <typename Solver, typename Real>
void measure(const Workspace& workspace, typename Solver::params& settings, float eps_strong) {
    Measurement measured{.idle_bytes = peak_resident_bytes()};
    const std::vector<std::ptrdiff_t> columns = wide_columns(workspace);
    const std::vector<Offset> offsets = workspace.row_offsets.read();
    const std::vector<double> values = workspace.values.read();
    const std::vector<double> b = workspace.rhs.read();
    std::vector<double> x(b.size());
    const auto matrix =
        amgcl::adapter::zero_copy(b.size(), offsets.data(), columns.data(), values.data());
    settings.solver.tol = tolerance;
    settings.solver.maxiter = 1000;
    settings.precond.coarsening.aggr.eps_strong = eps_strong;

    std::optional<Solver> solver;
    if constexpr (std::is_same_v<Real, double>) {
        measured.setup_seconds = seconds_of([&] { solver.emplace(matrix, settings); });
        measured.solve_seconds =
            seconds_of([&] { measured.iterations = std::get<0>((*solver)(b, x)); });
    } else {
        // The hierarchy holds a rounded copy, so CG needs the matrix itself.
        measured.setup_seconds = seconds_of([&] { solver.emplace(*matrix, settings); });
        measured.solve_seconds =
            seconds_of([&] { measured.iterations = std::get<0>((*solver)(*matrix, b, x)); });
    }
    measured.peak_bytes = peak_resident_bytes();

    workspace.solution.append(x);
    workspace.measurement.write({&measured, 1});
}

template <typename Real>
void run(const Workspace& workspace, float eps_strong) {
    const Shape shape = workspace.shape.read().front();
    if (shape.block_size == solid_block_size && shape.near_nullspace_count > 0) {
        using Solver = Cg<BlockBackend, amgcl::relaxation::chebyshev, Real>;
        typename Solver::params settings;
        settings.precond.coarsening.aggr.block_size = solid_block_size;
        settings.precond.coarsening.nullspace.cols = shape.near_nullspace_count;
        settings.precond.coarsening.nullspace.B = near_nullspace_by_rows(workspace, shape);
        settings.precond.relax.degree = 2;
        settings.precond.relax.scale = true;
        settings.precond.relax.lower = 0.1F;
        measure<Solver, Real>(workspace, settings, eps_strong);
    } else {
        using Solver = Cg<ScalarBackend, amgcl::relaxation::spai0, Real>;
        typename Solver::params settings;
        measure<Solver, Real>(workspace, settings, eps_strong);
    }
}

}  // namespace
}  // namespace wavelane::bench

int main(int argc, char** argv) {
    namespace bench = wavelane::bench;
    try {
        const std::vector<std::string> arguments(argv + 1, argv + argc);
        const bench::Workspace workspace{arguments.at(0)};
        omp_set_num_threads(workspace.hardware.read().front().cores);
        // Starts the threads before the clock does.
#pragma omp parallel
        {
#pragma omp barrier
        }
        const auto run = arguments.at(1) == "float" ? bench::run<float> : bench::run<double>;
        run(workspace, std::stof(arguments.at(2)));
    } catch (const std::exception& error) {
        std::cerr << "run-amgcl: " << error.what() << '\n';
        return 1;
    }
}
#endif
