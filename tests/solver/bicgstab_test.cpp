#include "solver/fixture.hpp"

namespace wavelane::test {
namespace {

using Bicgstab = SolverTest;
WAVELANE_TEST_ON_EVERY_DEVICE(Bicgstab);

TEST_P(Bicgstab, TakesTheTextbooksSteps) {
    const CsrMatrix matrix = to_csr(flow_grid(9, 1));
    const Vector b = random_vector(matrix.rows(), 1);
    const Vector history =
        solve(matrix, b, {Method::bicgstab, Preconditioner::none}).report.history;
    const auto plus = [](const Vector& x, double factor, const Vector& y) {
        return tabulate(std::ssize(x), [&](Index i) { return x[i] + factor * y[i]; });
    };
    Vector r = b;
    Vector p = b;
    for (int k = 1; k <= 8; ++k) {
        const double rho = dot(b, r);
        const Vector v = multiply(matrix, p);
        const double alpha = rho / dot(b, v);
        const Vector s = plus(r, -alpha, v);
        const Vector t = multiply(matrix, s);
        const double omega = dot(t, s) / dot(t, t);
        r = plus(s, -omega, t);
        p = plus(r, dot(b, r) / rho * alpha / omega, plus(p, -omega, v));
        EXPECT_NEAR(history.at(k) / std::sqrt(dot(r, r) / dot(b, b)), 1, 1e-8) << k;
    }
}

TEST_P(Bicgstab, SolvesAFlowWithEachPreconditioner) {
    for (const Preconditioner preconditioner :
         {Preconditioner::amg, Preconditioner::jacobi, Preconditioner::lu, Preconditioner::none}) {
        const Solved solved = expect_finds(flow_grid(24, 0.5), {Method::bicgstab, preconditioner});
        EXPECT_EQ(solved.setup.method, Method::bicgstab);
        EXPECT_THAT(solved.report.fallbacks, testing::IsEmpty());
    }
}

TEST_P(Bicgstab, ABreakdownLeavesAFiniteX) {
    // For a rotation r·Ar is zero, so the first step divides by it.
    const Solved solved =
        solve(to_csr({{{1, 1}}, {{0, -1}}}), {1, 0}, {Method::bicgstab, Preconditioner::none});
    EXPECT_EQ(solved.report.status, Status::stalled);
    EXPECT_EQ(solved.x, Vector(2));
}

TEST_P(Bicgstab, PassesNoWrongAnswer) {
    EXPECT_GE(expect_honest_on_awkward(48, {Method::bicgstab}), seeds(36));
    expect_honest_on_awkward(24, {Method::bicgstab, Preconditioner::jacobi});
}

}  // namespace
}  // namespace wavelane::test
