// What a single solve may ask for.

#include <thread>

#include "solver/fixture.hpp"

namespace wavelane::test {
namespace {

class Stopping : public SolverTest {
protected:
    SolveReport solve_with(const SolveOptions& options) {
        std::ranges::fill(x, 0);
        return solver.solve(b, x, options);
    }

    const CsrMatrix matrix = to_csr(flow_grid(24, 0));
    const Vector b = random_vector(matrix.rows(), 1);
    Vector x = b;
    std::function<void()> at_iteration = [] {};
    Solver solver{matrix.view(),
                  {.method = Method::cg,
                   .preconditioner = Preconditioner::jacobi,
                   .on_progress = [this](int, double) { at_iteration(); }},
                  device()};
};
WAVELANE_TEST_ON_EVERY_DEVICE(Stopping);

TEST_P(Stopping, OptionsHoldForOneSolve) {
    const int usual = solve_with({}).iterations;
    EXPECT_LT(solve_with({.tolerance = 1e-3}).iterations, usual);
    EXPECT_LE(relative_residual(matrix, b, x), 1e-3);
    EXPECT_TRUE(solve_with({.tolerance = 1e-12}).converged());
    EXPECT_LE(relative_residual(matrix, b, x), 1e-12);
    EXPECT_EQ(solve_with({.max_iterations = 3}).status, Status::max_iterations);
    EXPECT_EQ(solve_with({}).iterations, usual);
    for (const SolveOptions& bad : {SolveOptions{.tolerance = 0},
                                    {.absolute_tolerance = -1},
                                    {.max_iterations = -1},
                                    {.time_limit = NAN}}) {
        EXPECT_THROW(solve_with(bad), InputError);
    }
}

TEST_P(Stopping, AnAbsoluteToleranceIsEnoughAndSaysSo) {
    const double norm = std::sqrt(dot(b, b));
    const SolveReport report = solve_with({.absolute_tolerance = 0.01});
    EXPECT_TRUE(report.converged());
    EXPECT_THAT(norm * relative_residual(matrix, b, x),
                testing::AllOf(testing::Le(0.01), testing::Ge(0.002)));
    EXPECT_THAT(report.note, HasSubstr("absolute tolerance"));
    EXPECT_EQ(solve_with({.absolute_tolerance = 2 * norm}).iterations, 0);
    EXPECT_EQ(solve_with({.absolute_tolerance = 1e-20}).note, "");
}

TEST_P(Stopping, ATimeLimitLeavesTheBestXSoFar) {
    // However slow the machine is, the limit has passed once this returns.
    at_iteration = [calls = 0]() mutable {
        std::this_thread::sleep_for(std::chrono::milliseconds(++calls == 8 ? 300 : 0));
    };
    const SolveReport report = solve_with({.time_limit = 0.3});
    EXPECT_EQ(report.status, Status::time_limit);
    EXPECT_LE(report.iterations, 16);
    EXPECT_NEAR(relative_residual(matrix, b, x), report.residual, 1e-12);
    EXPECT_TRUE(report.iterations < 8 || report.residual < 0.5);
    EXPECT_TRUE(solver.solve(b, x, {.time_limit = 1e6}).converged());
}

}  // namespace
}  // namespace wavelane::test
