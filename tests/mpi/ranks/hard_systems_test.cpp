#include "mpi/ranks/dealt_matrix.hpp"
#include "support/complex_systems.hpp"

namespace wavelane::test {
namespace {

TEST(SharedHardSystems, ClassicalMultigridAndIluConvergeAsOnOneProcess) {
    const SolverOptions classical{
        .multigrid = {.smoother = Smoother::chebyshev, .coarsening = Coarsening::classical}};
    const SolverOptions smoothed{
        .multigrid = {.smoother = Smoother::ilu, .coarsening = Coarsening::classical}};
    for (const char* source : {"laplace2d:100", "convection2d:100", "convection3d:22"}) {
        SCOPED_TRACE(source);
        const DealtMatrix matrix(load_problem(source).matrix);
        matrix.expect_as_alone(classical, rank_devices().front(), 1.3);
        matrix.expect_as_alone(classical, rank_devices().back(), 1.3);
        matrix.expect_as_alone(smoothed, rank_devices().front(), 1.5);
    }
    const DealtMatrix grid(load_problem("laplace2d:100").matrix);
    grid.expect_as_alone({Method::cg, Preconditioner::ilu}, rank_devices().front(), 1.5);
    grid.expect_as_alone({Method::direct}, rank_devices().back());
}

TEST(SharedHardSystems, ComplexSystemsOfEachKindAreSolved) {
    for (const ComplexKind kind : complex_kinds) {
        const ComplexGrid grid(64, kind);
        const DealtMatrix dealt(grid.pattern);
        const auto first =
            comm::Ownership::even(grid.pattern.rows(), world().size(), 1).first(world().rank());
        const std::span values =
            std::span(grid.values).subspan(grid.pattern.row_offsets[first], dealt.rows.nonzeros());
        for (const Method method :
             {Method::automatic, Method::direct,
              kind == ComplexKind::symmetric ? Method::cg : Method::bicgstab}) {
            Solver solver(ComplexRowsView{dealt.rows.row_offsets, dealt.rows.columns, values},
                          {method}, rank_devices().back());
            const bool transposed = method == Method::direct;
            const ComplexVector b = grid.rhs(transposed);
            ComplexVector x(dealt.rows.rows());
            const SolveReport report =
                solver.solve(std::span(b).subspan(first, x.size()), x, {.transpose = transposed});
            EXPECT_TRUE(report.converged()) << report.diagnosis;
            EXPECT_LE(grid.error_of(world_communicator().concatenate<Complex>(x)), 1e-5);
        }
    }
}

}  // namespace
}  // namespace wavelane::test
