#include <numeric>

#include "solver/fixture.hpp"

namespace wavelane::test {
namespace {

class Preconditioning : public SolverTest {
protected:
    static Vector applied(Solver& solver, const Vector& r) {
        Vector z(r.size(), NAN);
        solver.precondition(r, z);
        return z;
    }

    /// The residual after so many steps of Richardson's iteration.
    static double residual_after(int steps, Solver& solver, const CsrMatrix& matrix) {
        const Vector b = random_vector(matrix.rows(), 1);
        Vector r = b;
        Vector x(b.size());
        for (int step = 0; step < steps; ++step) {
            std::ranges::transform(x, applied(solver, r), x.begin(), std::plus());
            std::ranges::transform(b, multiply(matrix, x), r.begin(), std::minus());
        }
        return relative_residual(matrix, b, x);
    }
};

TEST_P(Preconditioning, IsLinearAndSymmetric) {
    const CsrMatrix matrix = load_problem("varcoef3d:12").matrix;
    const Vector u = random_vector(matrix.rows(), 1);
    const Vector v = random_vector(matrix.rows(), 2);
    for (const auto& [precision, rounding] :
         {std::pair{Precision::full, 1e-12}, {Precision::mixed, 1e-4}}) {
        Solver solver(matrix.view(), {.multigrid = {.precision = precision}}, device());
        const Vector of_u = applied(solver, u);
        const Vector of_v = applied(solver, v);
        const auto mix = [&](const Vector& first, const Vector& second) {
            return tabulate(matrix.rows(),
                            [&](Index i) { return 1e-60 * first[i] - 3e-60 * second[i]; });
        };
        EXPECT_EQ(solver.setup().preconditioner, Preconditioner::amg);
        EXPECT_LT(deviation(applied(solver, mix(u, v)), mix(of_u, of_v)), rounding);
        EXPECT_NEAR(dot(u, of_v), dot(v, of_u), rounding * dot(u, of_u));
        EXPECT_EQ(applied(solver, u), of_u);
    }
}

TEST_P(Preconditioning, ApproximatesTheInverseInTheCallersScaleAndSign) {
    CsrMatrix matrix = load_problem("laplace2d:40").matrix;
    Solver solver(matrix.view(), multigrid_cg, device());
    EXPECT_LT(residual_after(20, solver, matrix), 1e-3);

    for (double& value : matrix.values) {
        value *= -1e50;
    }
    solver.update_values(matrix.values);
    EXPECT_LT(residual_after(20, solver, matrix), 1e-3);
}

TEST_P(Preconditioning, UsesTheFactorsOfADirectSetUp) {
    const CsrMatrix matrix = to_csr({{{1, 2}}, {{0, 4}, {1, 1}}});
    Solver solver(matrix.view(), {}, device());
    EXPECT_LT(deviation(applied(solver, {6, 11}), {2, 3}), 1e-15);
}

TEST_P(Preconditioning, RefusesWhatItCannotUse) {
    const CsrMatrix singular = to_csr({{{0, 1}, {1, 2}}, {{0, 2}, {1, 4}}});
    Solver solver(singular.view(), {.method = Method::direct}, device());
    const auto refuses = [&](const Vector& r, const char* cause) {
        EXPECT_THAT([&] { applied(solver, r); },
                    testing::ThrowsMessage<InputError>(HasSubstr(cause)));
    };
    refuses({1, 2, 3}, "r has 3 entries");
    refuses({1, NAN}, "not finite");
    refuses({1, 2}, "singular");
}

WAVELANE_TEST_ON_EVERY_DEVICE(Preconditioning);

}  // namespace
}  // namespace wavelane::test
