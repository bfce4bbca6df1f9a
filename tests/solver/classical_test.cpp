#include "solver/fixture.hpp"

namespace wavelane::test {
namespace {

class Classical : public SolverTest {
protected:
    static Rows generated(const std::string& source) {
        return to_rows(load_problem(source).matrix);
    }
    static SolverOptions classical() {
        return {.multigrid = {.coarsening = Coarsening::classical}};
    }
};
WAVELANE_TEST_ON_EVERY_DEVICE(Classical);

TEST_P(Classical, NeedsFewIterationsOnDiffusionAndOnFlows) {
    for (const char* source : {"laplace2d:40", "aniso2d:40", "checker3d:12", "fem2d:30",
                               "convection2d:48", "convection3d:12"}) {
        SCOPED_TRACE(source);
        const Solved solved = expect_finds(generated(source), classical());
        EXPECT_THAT(solved.setup.specification, HasSubstr("amg(classical"));
        EXPECT_THAT(solved.report.fallbacks, testing::IsEmpty());
        EXPECT_GE(solved.setup.levels.size(), 3);
        EXPECT_LE(solved.report.iterations, 40);
    }
}

TEST_P(Classical, AggregationKeepsUpOnStretchedElements) {
    const Rows rows = generated("stretched2d:" + std::to_string(24 + seeds(72)));
    const int by_classical = expect_finds(rows, classical()).report.iterations;
    EXPECT_LE(expect_finds(rows, multigrid_cg).report.iterations, 4 * by_classical);
}

TEST_P(Classical, RepeatsItsBits) {
    const CsrMatrix matrix = load_problem("convection2d:" + std::to_string(20 + seeds(100))).matrix;
    const Vector b = random_vector(matrix.rows(), 1);
    SolverOptions options = classical();
    options.multigrid.smoother = Smoother::ilu;
    EXPECT_EQ(expect_solves(matrix, b, options).x, solve(matrix, b, options).x);
}

TEST_P(Classical, RestrictsDownwindForCentralDifferencesAndTransposes) {
    constexpr Index side = 32;
    Rows rows = flow_grid(side, 0);
    for (Index i = 0; i < side * side; ++i) {
        const Index line = i / side;
        const double wind = 2.5 * line / side;
        if (i % side > 0) {
            rows[i][i - 1] -= wind;
            rows[i - 1][i] += wind;
        }
    }
    const CsrMatrix matrix = to_csr(rows);
    Solver solver(matrix.view(), classical(), device());
    EXPECT_LE(expect_finds(solver, rows).iterations, 40);
    EXPECT_LE(expect_finds(solver, transposed(rows), {.transpose = true}).iterations, 40);
    EXPECT_THAT(solver.setup().specification, HasSubstr("restriction=adjoint"));
}

TEST_P(Classical, PassesNoWrongAnswerOnAwkwardSystems) {
    for (unsigned seed = 0; seed < seeds(36); ++seed) {
        SCOPED_TRACE(seed);
        const AwkwardSystem system(seed);
        SolverOptions options = classical();
        options.max_iterations = 300;
        options.multigrid.smoother = seed % 2 == 0 ? Smoother::ilu : Smoother::automatic;
        const Solved solved = solve(system.matrix(), system.rhs(), options);
        expect_honest(system.exact, system.uncertainty, solved.report, solved.x);
    }
}

}  // namespace
}  // namespace wavelane::test
