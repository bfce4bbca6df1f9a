#include "solver/fixture.hpp"

namespace wavelane::test {
namespace {

using Minres = SolverTest;
WAVELANE_TEST_ON_EVERY_DEVICE(Minres);

TEST_P(Minres, HasTheResidualsOfGmresWithoutARestart) {
    const CsrMatrix matrix = to_csr(shifted(flow_grid(9, 0), -1.3));
    const Vector b = random_vector(matrix.rows(), 1);
    const Vector own = solve(matrix, b, {Method::minres, Preconditioner::none}).report.history;
    const Vector least = solve(matrix, b, {Method::gmres, Preconditioner::none}).report.history;
    for (int k = 1; k <= 20; ++k) {
        EXPECT_NEAR(own.at(k) / least.at(k), 1, 1e-6) << k;
    }
}

TEST_P(Minres, SolvesDefiniteAndIndefiniteSystems) {
    EXPECT_LE(expect_finds(flow_grid(24, 0), {Method::minres}).report.iterations, 20);
    EXPECT_THAT(expect_finds(saddle_point(12), {Method::minres}).setup.specification,
                HasSubstr("form=diagonal"));
    EXPECT_EQ(expect_finds(saddle_point(12), {Method::minres, Preconditioner::jacobi})
                  .setup.specification,
              "minres(jacobi(diagonal=absolute))");
    expect_finds(shifted(flow_grid(14, 0), -1.3), {Method::minres});
}

TEST_P(Minres, SaysThatItNeedsSymmetry) {
    const Solved solved = solve(to_csr(flow_grid(12, 30)), Vector(144, 1),
                                {Method::minres, Preconditioner::none, 1e-8, 200});
    EXPECT_THAT(solved.setup.warnings,
                testing::Contains(HasSubstr("MINRES needs a symmetric matrix")));
    EXPECT_THAT(solved.report.diagnosis, HasSubstr("MINRES needs a symmetric matrix"));
}

TEST_P(Minres, PassesNoWrongAnswer) {
    EXPECT_GE(expect_honest_on_awkward(48, {Method::minres}), seeds(24));
    expect_honest_on_awkward(24, {Method::minres, Preconditioner::jacobi});
}

}  // namespace
}  // namespace wavelane::test
