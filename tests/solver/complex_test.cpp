#include "solver/fixture.hpp"
#include "support/complex_systems.hpp"

namespace wavelane::test {
namespace {

class ComplexSystems : public SolverTest {
protected:
    static void expect_exact(Solver& solver, const ComplexGrid& grid, bool transposed = false) {
        ComplexVector x(grid.exact.size());
        const SolveReport report = solver.solve(grid.rhs(transposed), x, {.transpose = transposed});
        EXPECT_TRUE(report.converged()) << solver.setup().specification << report.diagnosis;
        EXPECT_LE(grid.error_of(x), 1e-5) << solver.setup().specification;
    }
};
WAVELANE_TEST_ON_EVERY_DEVICE(ComplexSystems);

TEST_P(ComplexSystems, EachKindIsSolvedAndSoIsItsTranspose) {
    for (const ComplexKind kind : complex_kinds) {
        SCOPED_TRACE(static_cast<int>(kind));
        const ComplexGrid grid(executor().traits().runs_setup ? 60 : 8, kind);
        const bool symmetric = kind == ComplexKind::symmetric || kind == ComplexKind::hermitian;
        for (const Method method :
             {Method::automatic, Method::direct, symmetric ? Method::cg : Method::bicgstab}) {
            Solver solver(grid.view(), {method}, device());
            expect_exact(solver, grid);
            expect_exact(solver, grid, true);
            EXPECT_EQ(solver.setup().symmetric, symmetric);
        }
    }
}

TEST_P(ComplexSystems, ATraceOfAnImaginaryPartCountsInTheTranspose) {
    ComplexGrid grid(8, ComplexKind::symmetric);
    const CsrMatrix floating = to_csr(neumann_grid(8));
    grid.values.assign(floating.values.begin(), floating.values.end());
    for (Complex& value : grid.values) {
        value.imag(value.real() > 0 ? 1e-8 : 0);
    }
    for (const Method method : {Method::automatic, Method::direct}) {
        Solver solver(grid.view(), {method}, device());
        expect_exact(solver, grid, true);
    }
}

TEST_P(ComplexSystems, NewValuesMayBeOfAnotherKind) {
    Solver solver(ComplexGrid(12, ComplexKind::symmetric).view(), {}, device());
    for (const ComplexKind kind : complex_kinds) {
        ComplexGrid grid(12, kind);
        for (const double factor : {1, 3}) {
            grid.values.front() *= factor;
            solver.update_values(grid.values);
            expect_exact(solver, grid);
        }
    }
}

TEST_P(ComplexSystems, PenaltiesAndUnitsPassNoWrongAnswer) {
    for (unsigned seed = 0; seed < seeds(24); ++seed) {
        ComplexGrid grid(12, complex_kinds[seed % 4]);
        const CsrMatrix& pattern = grid.pattern;
        for (Index i = 0; i < pattern.rows(); ++i) {
            for (Offset k = pattern.row_offsets[i]; k < pattern.row_offsets[i + 1]; ++k) {
                const bool penalised = i < 12 && pattern.columns[k] == i;
                grid.values[k] *=
                    penalised ? std::polar(std::pow(10.0, 6 + seed), 0.5 * (seed % 3)) : 1;
                grid.values[k] *= seed % 5 == 0 ? std::pow(10.0, i % 9) : 1;
            }
        }
        Solver automatic(grid.view(), {}, device());
        expect_exact(automatic, grid);
        for (const Method method : {Method::cg, Method::gmres}) {
            ComplexVector x(grid.exact.size());
            const SolveReport report = Solver(grid.view(), {method}, device())
                                           .solve(grid.rhs(), x, {.max_iterations = 300});
            EXPECT_TRUE(!report.converged() || grid.error_of(x) <= 1e-5) << seed;
        }
    }
}

TEST_P(ComplexSystems, ReportsAndRefusalsCountComplexRows) {
    ComplexGrid grid(16, ComplexKind::hermitian);
    Solver solver(grid.view(), multigrid_cg, device());
    EXPECT_EQ(solver.setup().levels.front().rows, 256);
    EXPECT_EQ(solver.setup().levels.front().nonzeros, grid.pattern.nonzeros());
    EXPECT_THAT(solver.setup().reason, testing::Not(HasSubstr("symmetric")));

    const auto expect_refusal = [](const auto& call, const char* words) {
        EXPECT_THAT(call, testing::ThrowsMessage<InputError>(HasSubstr(words)));
    };
    ComplexVector x(256);
    expect_refusal([&] { solver.solve(ComplexVector(255), x); }, "both need 256");
    expect_refusal([&] { Solver(grid.pattern.view()).solve(grid.rhs(), x); }, "real matrix");
    expect_refusal(
        [&] {
            Solver(grid.view(), {.nullspace = {256, 1, Vector(256)}}, device());
        },
        "no null space");
    ComplexVector faulty = grid.values;
    faulty[grid.pattern.row_offsets[7]] = {1, NAN};
    expect_refusal([&] { solver.update_values(faulty); }, "row 7 of");
    expect_exact(solver, grid);
}

}  // namespace
}  // namespace wavelane::test
