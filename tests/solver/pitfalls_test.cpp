// The inputs that trip other solvers up.

#include "solver/fixture.hpp"

namespace wavelane::test {
namespace {

class Pitfalls : public SolverTest {
protected:
    static CsrMatrix laplacian(double factor = 1) {
        CsrMatrix matrix = load_problem("laplace2d:25").matrix;
        for (double& value : matrix.values) {
            value *= factor;
        }
        return matrix;
    }
    static void expect_cg_refuses(const CsrMatrix& matrix, const char* cause) {
        const Solved solved = solve(matrix, random_vector(matrix.rows(), 1),
                                    {.method = Method::cg, .max_iterations = 2000});
        EXPECT_FALSE(solved.report.converged());
        EXPECT_THAT(solved.report.diagnosis, HasSubstr(cause));
    }
};
WAVELANE_TEST_ON_EVERY_DEVICE(Pitfalls);

TEST_P(Pitfalls, IslandsThatTheBoundaryCutsShortCostFewIterations) {
    // Blocks of ten cells fit a side of 30; one of 32 leaves thin ones along the boundary.
    const auto iterations = [](const char* source) {
        return expect_solves(load_problem(source).matrix, multigrid_cg).report.iterations;
    };
    EXPECT_LE(iterations("checker3d:32"), 1.4 * iterations("checker3d:30"));
}

TEST_P(Pitfalls, PureNeumannSolvesOrSaysThatBIsNotConsistent) {
    const CsrMatrix matrix = to_csr(neumann_grid(40));
    Vector b = multiply(matrix, random_vector(matrix.rows(), 1));
    expect_solves(matrix, b);
    EXPECT_LE(expect_solves(matrix, b, multigrid_cg).report.iterations, 25);

    b[0] += 1;
    const Solved solved = solve(matrix, b);
    EXPECT_EQ(solved.report.status, Status::stalled);
    EXPECT_THAT(solved.report.diagnosis, HasSubstr("not consistent"));
    const double least = 1 / std::sqrt(matrix.rows() * dot(b, b));
    EXPECT_NEAR(relative_residual(matrix, b, solved.x), least, 1e-9);
    EXPECT_NEAR(solved.report.residual, least, 1e-9);
}

TEST_P(Pitfalls, DiagonalAndIdentityRowsNeedNoFactorisation) {
    constexpr Index size = 20'000;
    Rows diagonal(size);
    Rows mostly = to_rows(laplacian());
    mostly.resize(size);
    for (Index i = 0; i < size; ++i) {
        diagonal[i][i] = 1 + i;
        mostly[i].emplace(i, 1);
    }
    EXPECT_EQ(expect_solves(to_csr(diagonal)).report.iterations, 1);
    for (const Rows& rows : {diagonal, mostly}) {
        const Solved solved = expect_solves(to_csr(rows), multigrid_cg);
        for (const LevelReport& level : solved.setup.levels) {
            EXPECT_LT(level.bytes, 100 * size);
            EXPECT_TRUE(level.rows == size || level.rows < 200);
        }
    }
}

TEST_P(Pitfalls, NegativeDefiniteIsAsGoodAsPositive) {
    for (const SolverOptions& options : {SolverOptions{}, multigrid_cg}) {
        const Solved negative = expect_solves(laplacian(-1), options);
        EXPECT_EQ(negative.setup.method, Method::cg);
        EXPECT_EQ(negative.report.history, expect_solves(laplacian(), options).report.history);
    }
}

TEST_P(Pitfalls, OneTriangleIsSolvedAsItIsWithAWarning) {
    Rows rows = to_rows(laplacian());
    for (Index i = 0; i < std::ssize(rows); ++i) {
        rows[i].erase(rows[i].upper_bound(i), rows[i].end());
    }
    EXPECT_THAT(expect_solves(to_csr(rows)).setup.warnings,
                testing::Contains(HasSubstr("triangular")));
}

TEST_P(Pitfalls, AZeroDiagonalBlockAvoidsPlainCg) {
    Rows rows = to_rows(laplacian());
    for (Index i = 0; i < 600; i += 30) {
        const auto constraint = static_cast<Index>(rows.size());
        rows.push_back({{i, 1}});
        rows[i][constraint] = 1;
    }
    expect_solves(to_csr(rows));
    EXPECT_THAT(expect_solves(to_csr(rows), {Method::cg}).setup.specification,
                testing::StartsWith("projected-cg("));
    EXPECT_THAT(
        solve(to_csr(rows), random_vector(std::ssize(rows), 1), multigrid_cg).report.diagnosis,
        HasSubstr("20 of its diagonal entries are zero"));
}

TEST_P(Pitfalls, AnIndefiniteMatrixWithAPositiveDiagonalFallsBackAndSaysSo) {
    Rows rows = to_rows(laplacian());
    for (Index i = 0; i < std::ssize(rows); ++i) {
        rows[i][i] -= 0.7;
    }
    const Solved solved = expect_solves(to_csr(rows));
    EXPECT_NE(solved.setup.method, Method::cg);
    EXPECT_THAT(solved.setup.reason, HasSubstr("indefinite"));
    expect_cg_refuses(to_csr(rows), "indefinite");

    // With a smaller shift, only the iteration can tell.
    const CsrMatrix slightly = to_csr(shifted(to_rows(laplacian()), -0.1));
    EXPECT_THAT(expect_solves(slightly, random_vector(slightly.rows(), 1),
                              {.preconditioner = Preconditioner::amg})
                    .report.fallbacks,
                testing::Contains(HasSubstr("indefinite")));
}

TEST_P(Pitfalls, ConvectionAvoidsCg) {
    for (const double wind : {0.5, 100.0}) {
        Rows rows = to_rows(laplacian());
        for (Index i = 0; i < std::ssize(rows); ++i) {
            // A uniform wind could be scaled away, but not one with shear.
            const double speed = wind * (1 + i / 25 % 2);
            rows[i][i] += speed;
            if (i % 25 > 0) {
                rows[i][i - 1] -= speed;
            }
        }
        const Solved solved = expect_solves(to_csr(rows));
        EXPECT_FALSE(solved.setup.symmetric);
        EXPECT_NE(solved.setup.method, Method::cg);
        expect_cg_refuses(to_csr(rows), "symmetric");
    }
}

TEST_P(Pitfalls, IdentityRowsAmongLargeOnesDoNotSlowGmresDown) {
    Rows rows = to_rows(laplacian(4e4));
    for (Index i = 0; i < std::ssize(rows); i += 25) {
        rows[i] = {{i, 1}};
    }
    const auto iterations = [&](Precision precision) {
        return expect_solves(to_csr(rows),
                             {.method = Method::gmres, .multigrid = {.precision = precision}})
            .report.iterations;
    };
    EXPECT_LE(iterations(Precision::mixed), iterations(Precision::full) + 2);
}

TEST_P(Pitfalls, ATightIterationLimitStillLeavesMultigridItsTurn) {
    EXPECT_EQ(expect_solves(laplacian(), SolverOptions{.max_iterations = 40}).setup.preconditioner,
              Preconditioner::amg);
}

TEST_P(Pitfalls, NewValuesOfAnotherKindGetNewAggregates) {
    CsrMatrix matrix = load_problem("laplace2d:40").matrix;
    const Vector stiff = matrix.values;
    std::ranges::replace(matrix.values, 4, 104);
    Solver solver(matrix.view(), multigrid_cg, device());
    EXPECT_EQ(solver.setup().levels.size(), 1);
    solver.update_values(stiff);
    Vector x(matrix.rows());
    EXPECT_LE(solver.solve(random_vector(matrix.rows(), 1), x).iterations, 20);
}

TEST_P(Pitfalls, SymmetryIsJudgedToRounding) {
    CsrMatrix matrix = laplacian();
    const Vector noise = random_vector(matrix.nonzeros(), 2);
    for (std::size_t entry = 0; entry < noise.size(); ++entry) {
        matrix.values[entry] *= 1 + 1e-13 * noise[entry];
    }
    EXPECT_EQ(expect_solves(matrix).setup.method, Method::cg);
    matrix.values[1] *= 1.01;
    EXPECT_FALSE(expect_solves(matrix).setup.symmetric);
}

TEST_P(Pitfalls, AToleranceOutOfReachStallsWithTheResidualReached) {
    const CsrMatrix matrix = laplacian(0.1);
    const Vector b(matrix.rows(), 0.3);
    const Solved solved = solve(matrix, b, {.tolerance = 1e-17});
    const double residual = relative_residual(matrix, b, solved.x);
    EXPECT_EQ(solved.report.status, Status::stalled);
    EXPECT_THAT(solved.report.diagnosis, HasSubstr("out of reach"));
    EXPECT_LT(residual, 1e-13);
    EXPECT_GE(solved.report.residual, 0.99 * residual);
    EXPECT_LT(solved.report.iterations, 400);
}

TEST_P(Pitfalls, ExtremeMagnitudesSolve) {
    for (const double entries : {1e-150, 1e150}) {
        for (const double rhs : {1e-150, 1e150}) {
            for (const Method method :
                 {Method::automatic, Method::cg, Method::gmres, Method::direct}) {
                expect_solves(laplacian(entries), Vector(625, rhs), {.method = method});
            }
        }
    }
    Rows penalised = to_rows(laplacian());
    penalised[7][7] = 1e150;
    EXPECT_LE(expect_solves(to_csr(penalised), multigrid_cg).report.iterations, 25);
}

TEST_P(Pitfalls, AZeroRightHandSideAndOneUnknownSolve) {
    const CsrMatrix matrix = laplacian();
    Vector x(matrix.rows(), 5);
    const SolveReport report = Solver(matrix.view(), {}, device()).solve(Vector(x.size()), x);
    EXPECT_TRUE(report.converged());
    EXPECT_EQ(report.residual, 0);
    EXPECT_EQ(x, Vector(x.size()));
    for (const SolverOptions& options :
         {SolverOptions{}, multigrid_cg, SolverOptions{Method::gmres},
          SolverOptions{Method::direct}}) {
        EXPECT_NEAR(expect_solves(to_csr({{{0, -4}}}), Vector{2}, options).x[0], -0.5, 1e-9);
    }
}

TEST_P(Pitfalls, ASingularMatrixIsCalledSingular) {
    for (const Rows& rows :
         {Rows{{{0, 1}, {1, 2}}, {{0, 2}, {1, 4}}}, Rows{{{0, 1}}, {}}, Rows(2)}) {
        const Solved solved = solve(to_csr(rows), {1, 1});
        EXPECT_FALSE(solved.report.converged());
        EXPECT_THAT(solved.report.diagnosis, HasSubstr("singular"));
        EXPECT_LE(solved.report.residual, 1);
    }
}

TEST_P(Pitfalls, NewValuesOnTheSamePatternAreSolvedFor) {
    const CsrMatrix start = load_problem("varcoef3d:12").matrix;
    const Vector b = random_vector(start.rows(), 3);
    CsrMatrix matrix = start;
    Solver solver(matrix.view(), {.method = Method::cg}, device());
    Vector x(b.size());
    const int fresh = solver.solve(b, x).iterations;
    // Growth of all entries, and then of the diagonal: slight, large, and a change of sign.
    for (const auto& [all, diagonal] :
         {std::pair{3.0, 1.0}, {0.7, 1.01}, {1e9, 1.0}, {1.0, 1.1}, {1.0, 5.0}, {-1.0, 1.0}}) {
        for (Index i = 0; i < matrix.rows(); ++i) {
            for (Offset entry = matrix.row_offsets[i]; entry < matrix.row_offsets[i + 1]; ++entry) {
                matrix.values[entry] =
                    start.values[entry] * all * (matrix.columns[entry] == i ? diagonal : 1);
            }
        }
        solver.update_values(matrix.values);
        x.assign(x.size(), 0);
        EXPECT_LE(solver.solve(b, x).iterations, fresh + 2) << all << ' ' << diagonal;
        EXPECT_LE(relative_residual(matrix, b, x), 1e-8);
    }
}

TEST_P(Pitfalls, NewValuesReuseTheSetUpUntilItConvergesTooSlowly) {
    if (!executor().traits().runs_setup) {
        GTEST_SKIP() << "this device's data is built anew on the CPU";
    }
    DeviceOptions options = GetParam().options;
    options.profile = true;
    const Device profiled = Device::open(GetParam().id, options);
    const auto galerkin_products = [&] {
        std::int64_t calls = 0;
        for (const KernelProfile& kernel : profiled.profile()) {
            calls += kernel.name == "galerkin-product" ? kernel.calls : 0;
        }
        return calls;
    };
    const CsrMatrix grid = load_problem("laplace2d:60").matrix;
    CsrMatrix matrix = grid;
    const Vector b = random_vector(matrix.rows(), 4);
    Solver solver(matrix.view(), multigrid_cg, profiled);
    Vector x(b.size());
    solver.solve(b, x);
    const std::int64_t at_first = galerkin_products();

    // The same diagonal and about the same row sums, but the couplings are along x alone.
    for (Index i = 0; i < matrix.rows(); ++i) {
        for (Offset entry = matrix.row_offsets[i]; entry < matrix.row_offsets[i + 1]; ++entry) {
            const Index distance = std::abs(matrix.columns[entry] - i);
            matrix.values[entry] = distance == 0 ? 4 : distance == 1 ? -1.999 : -0.001;
        }
    }
    solver.update_values(matrix.values);
    EXPECT_EQ(galerkin_products(), at_first);
    const SolveReport report = solver.solve(b, x);
    EXPECT_THAT(report.fallbacks, testing::ElementsAre(HasSubstr("rebuilt")));
    EXPECT_GT(galerkin_products(), at_first);
    EXPECT_LE(relative_residual(matrix, b, x), 1e-8);
}

}  // namespace
}  // namespace wavelane::test
