#include "solver/fixture.hpp"

namespace wavelane::test {
namespace {

using Transpose = SolverTest;
WAVELANE_TEST_ON_EVERY_DEVICE(Transpose);

TEST_P(Transpose, OneSetUpSolvesBothWaysAndFollowsNewValues) {
    for (const SolverOptions& options :
         {SolverOptions{}, SolverOptions{Method::direct}, SolverOptions{Method::bicgstab},
          SolverOptions{.multigrid = {.smoother = Smoother::sgs}}}) {
        CsrMatrix matrix = to_csr(flow_grid(24, 0.5));
        Solver solver(matrix.view(), options, device());
        for (const double wind : {0.5, 0.6}) {
            const Rows rows = flow_grid(24, wind);
            std::ranges::copy(to_csr(rows).values, matrix.values.begin());
            solver.update_values(matrix.values);
            const int forth = expect_finds(solver, rows).iterations;
            EXPECT_LE(expect_finds(solver, transposed(rows), {.transpose = true}).iterations,
                      forth + 3);
            expect_finds(solver, rows);
        }
    }
}

TEST_P(Transpose, ThePreconditionerHasOneToo) {
    Box box({14, 6, 6});
    box.conduct([](Index, Index) { return 1e3; });
    box.rows[100][101] *= 2;
    box.hold_ends(0);
    const CsrMatrix matrix = to_csr(box.rows);
    Solver solver(
        matrix.view(),
        {.preconditioner = Preconditioner::amg, .multigrid = {.precision = Precision::full}},
        device());
    const Vector u = random_vector(box.size(), 1);
    const Vector v = random_vector(box.size(), 2);
    Vector forth(box.size());
    Vector back(box.size());
    solver.precondition(v, forth);
    solver.precondition(u, back, {.transpose = true});
    EXPECT_NEAR(dot(v, back) / dot(u, forth), 1, 1e-9);
}

TEST_P(Transpose, SeveralRightHandSidesOfAScaledSymmetricMatrix) {
    Box box({14, 6, 6});
    box.conduct([](Index, Index) { return 1; });
    box.hold_ends(0);
    box.scale(tabulate(box.size(), [](Index i) { return 1 + i % 3; }), Vector(box.size(), 1));
    const CsrMatrix matrix = to_csr(box.rows);
    const Vectors b{box.size(), 3, random_vector(Offset{3} * box.size(), 1)};
    Vectors x{box.size(), 3, Vector(b.values.size())};
    const SolverOptions options{.preconditioner = Preconditioner::amg, .transpose = true};
    const std::vector<SolveReport> reports = Solver(matrix.view(), options, device()).solve(b, x);
    for (Index k = 0; k < b.count; ++k) {
        EXPECT_TRUE(reports[k].converged()) << reports[k].diagnosis;
        const Vector exact =
            refined_lu(transposed(box.rows), {b.column(k).begin(), b.column(k).end()});
        EXPECT_LE(deviation({x.column(k).begin(), x.column(k).end()}, exact), 1e-6);
    }
}

TEST_P(Transpose, AMatrixThatIsSymmetricOnlyInItsLargeEntriesIsSolvedBothWays) {
    for (const unsigned seed : {252, 948, 1095, 1703}) {
        SCOPED_TRACE(seed);
        const AwkwardSystem system(seed);
        const Rows rows = transposed(to_rows(system.matrix()));
        const CsrMatrix matrix = to_csr(rows);
        const Solved back = solve(matrix, system.rhs(), {.transpose = true});
        EXPECT_TRUE(back.report.converged()) << back.report.diagnosis;
        EXPECT_LE(deviation(back.x, system.exact), 1e-5);
        const Vector b = multiply(matrix, system.exact);
        const Solved forth = solve(matrix, b);
        EXPECT_TRUE(forth.report.converged()) << forth.report.diagnosis;
        EXPECT_LE(deviation(forth.x, refined_lu(rows, b)), 1e-5);
    }
}

TEST_P(Transpose, PassesNoWrongAnswer) {
    unsigned converged = 0;
    for (unsigned seed = 1; seed <= seeds(72); ++seed) {
        SCOPED_TRACE(seed);
        const AwkwardSystem system(3000 + seed);
        const CsrMatrix matrix = system.matrix();
        const Vector b = random_vector(matrix.rows(), seed);
        double uncertainty = 0;
        const Vector exact = refined_lu(transposed(to_rows(matrix)), b, &uncertainty);
        const Solved solved = solve(matrix, b, {.transpose = true});
        expect_honest(exact, uncertainty, solved.report, solved.x);
        converged += solved.report.converged() ? 1 : 0;
    }
    EXPECT_GE(converged, seeds(60));
}

}  // namespace
}  // namespace wavelane::test
