// The methods and options, on well-behaved problems.

#include <numeric>

#include "linalg/device_csr.hpp"
#include "solver/fixture.hpp"

namespace wavelane::test {
namespace {

class Methods : public SolverTest {};
WAVELANE_TEST_ON_EVERY_DEVICE(Methods);

TEST_P(Methods, AllReachTheTolerance) {
    const CsrMatrix matrix = load_problem("varcoef3d:9").matrix;
    for (const Method method : {Method::cg, Method::gmres}) {
        for (const auto preconditioner :
             {Preconditioner::amg, Preconditioner::jacobi, Preconditioner::none}) {
            const Solved solved = expect_solves(matrix, {method, preconditioner});
            EXPECT_EQ(solved.setup.method, method);
            EXPECT_EQ(solved.setup.preconditioner, preconditioner);
            EXPECT_LT(solved.report.iterations, preconditioner == Preconditioner::amg ? 20 : 90);
        }
    }
    EXPECT_EQ(expect_solves(matrix, {.method = Method::direct}).report.iterations, 1);
}

TEST_P(Methods, MultigridNeedsFewIterationsWithoutTuning) {
    for (const char* source : {"laplace3d:16", "brick3d:14", "laplace2d:60", "aniso2d:60",
                               "checker3d:22", "groundwater:14"}) {
        const Solved solved = expect_solves(load_problem(source).matrix, multigrid_cg);
        EXPECT_THAT(solved.report.fallbacks, testing::IsEmpty()) << source;
        EXPECT_LE(solved.report.iterations, 25) << source;
    }
}

TEST_P(Methods, AutoSpendsOnASetUpOnlyWhatTheSolvesHaveEarned) {
    const CsrMatrix small = load_problem("laplace3d:12").matrix;
    const Vector b = random_vector(small.rows(), 1);
    Solver solver(small.view(), {}, device());
    EXPECT_EQ(solver.setup().preconditioner, Preconditioner::jacobi);
    std::vector<std::string> changes;
    for (int step = 0; step < 8; ++step) {
        Vector x(b.size());
        const SolveReport report = solver.solve(b, x);
        changes.insert(changes.end(), report.fallbacks.begin(), report.fallbacks.end());
        EXPECT_LE(relative_residual(small, b, x), 1e-8);
    }
    EXPECT_EQ(solver.setup().preconditioner, Preconditioner::amg);
    EXPECT_THAT(changes, testing::ElementsAre(HasSubstr("Jacobi gave way to CG with multigrid")));

    for (const char* source : {"laplace2d:120", "checker3d:14"}) {
        const CsrMatrix harder = load_problem(source).matrix;
        EXPECT_EQ(Solver(harder.view(), {}, device()).setup().preconditioner, Preconditioner::amg);
    }
}

TEST_P(Methods, EverySmootherDegreeAndPrecisionConverges) {
    const CsrMatrix matrix = load_problem("laplace2d:30").matrix;
    for (const Smoother smoother : {Smoother::chebyshev, Smoother::jacobi, Smoother::sgs}) {
        const Solved once = expect_solves(matrix, {.multigrid = {smoother, 1}});
        const Solved often =
            expect_solves(matrix, {.multigrid = {smoother, 6, 0, Precision::full}});
        EXPECT_EQ(once.setup.precision, Precision::mixed);
        EXPECT_EQ(often.setup.precision, Precision::full);
        EXPECT_LT(often.report.iterations, once.report.iterations);
        EXPECT_LE(once.report.iterations, 25);
    }
}

TEST_P(Methods, ThreeLevelsEndInADirectSolve) {
    for (const char* source : {"laplace2d:100", "brick3d:40"}) {
        const Solved solved =
            expect_solves(load_problem(source).matrix, {.multigrid = {.max_levels = 3}});
        EXPECT_EQ(solved.setup.levels.size(), 3);
        EXPECT_LE(solved.report.iterations, 22);
    }
}

TEST_P(Methods, RigidBodyModesComeFromVectorsOrCoordinates) {
    constexpr Index side = 7;
    const Problem problem = load_problem("elasticity3d:6");
    const Index nodes = problem.matrix.rows() / 3;
    Vectors coordinates{nodes, 3, Vector(3 * nodes)};
    for (Index node = 0; node < nodes; ++node) {
        const std::array<Index, 3> place{node % side, node / side % side, node / (side * side)};
        for (int axis = 0; axis < 3; ++axis) {
            coordinates.column(axis)[node] = 1e6 + place[axis];
        }
    }
    const auto iterations = [&](const MultigridOptions& options) {
        return expect_solves(problem.matrix, {Method::cg, Preconditioner::amg, 1e-8, 200, options})
            .report.iterations;
    };
    const int from_vectors = iterations({.near_nullspace = problem.near_nullspace});
    EXPECT_NEAR(iterations({.coordinates = coordinates}), from_vectors, 1);
    EXPECT_LT(from_vectors, iterations({.block_size = 3}));
    EXPECT_EQ(iterations({}), iterations({.block_size = 3}));
    EXPECT_LT(iterations({}), iterations({.block_size = 1}));
}

TEST_P(Methods, RandomNetworksSolveInAnyNumbering) {
    for (unsigned seed = 1; seed <= 4; ++seed) {
        const Rows rows =
            random_network(static_cast<Index>(401 * seed), seed, seed % 2 == 0 ? 8 : 2000);
        std::vector<Index> place(rows.size());
        std::iota(place.begin(), place.end(), 0);
        std::shuffle(place.begin(), place.end(), std::mt19937(seed));
        Rows shuffled(rows.size());
        for (std::size_t i = 0; i < rows.size(); ++i) {
            for (const auto& [column, value] : rows[i]) {
                shuffled[place[i]][place[column]] = value;
            }
        }
        EXPECT_LE(expect_solves(to_csr(shuffled), multigrid_cg).report.iterations, 40) << seed;
    }
}

TEST_P(Methods, TheSameInputGivesTheSameBits) {
    const CsrMatrix matrix = load_problem("varcoef3d:36").matrix;
    const Vector b = random_vector(matrix.rows(), 2);
    for (const Restriction restriction : {Restriction::stored, Restriction::transposed}) {
        const SolverOptions options{.preconditioner = Preconditioner::amg,
                                    .max_iterations = 3,
                                    .multigrid = {.restriction = restriction}};
        const Solved first = solve(matrix, b, options);
        EXPECT_LT(first.report.residual, 0.1);
        EXPECT_TRUE(solve(matrix, b, options).x == first.x);
    }
}

TEST_P(Methods, OneSetUpServesManyRightHandSidesAndGuesses) {
    const CsrMatrix matrix = load_problem("laplace2d:30").matrix;
    Solver solver(matrix.view(), multigrid_cg, device());
    for (const unsigned seed : {1, 2}) {
        const Vector b = random_vector(matrix.rows(), seed);
        Vector x(b.size(), seed == 1 ? 0 : 1e200);
        const int cold = solver.solve(b, x).iterations;
        EXPECT_LE(relative_residual(matrix, b, x), 1e-8);
        EXPECT_EQ(solver.solve(b, x).iterations, 0);
        x[5] += 1e-5;
        EXPECT_THAT(solver.solve(b, x).iterations,
                    testing::AllOf(testing::Gt(0), testing::Lt(cold)));
        EXPECT_LE(relative_residual(matrix, b, x), 1e-8);
    }
}

TEST_P(Methods, RightHandSidesSolvedTogetherEachMeetTheTolerance) {
    for (const char* source : {"varcoef3d:9", "elasticity3d:4"}) {
        const CsrMatrix matrix = load_problem(source).matrix;
        const Index n = matrix.rows();
        const Index count = executor().traits().runs_setup ? 11 : 3;
        Vectors b{n, count, random_vector(n * count, 4)};
        for (Index k = 0; k < count; ++k) {
            for (double& value : b.column(k)) {
                value *= k == 1 ? 0 : std::pow(1e20, k - 5);
            }
        }
        Vectors x{n, count, Vector(n * count)};
        const int alone = expect_solves(matrix, multigrid_cg).report.iterations;
        const auto reports = Solver(matrix.view(), multigrid_cg, device()).solve(b, x);
        ASSERT_EQ(reports.size(), count);
        for (Index k = 0; k < count; ++k) {
            const Vector rhs(b.column(k).begin(), b.column(k).end());
            const Vector answer(x.column(k).begin(), x.column(k).end());
            EXPECT_TRUE(reports[k].converged());
            EXPECT_LE(reports[k].iterations, 1.3 * alone + 2);
            EXPECT_LE(k == 1 ? dot(answer, answer) : relative_residual(matrix, rhs, answer), 1e-8);
        }
        if (executor().traits().runs_setup) {
            EXPECT_EQ(reports[0].history[2], reports[7].history[2]) << "they share their passes";
        }
    }
}

TEST_P(Methods, ArraysInDeviceMemoryAreUsedWhereTheyAre) {
    const CsrMatrix matrix = load_problem("varcoef3d:20").matrix;
    const Vector b = random_vector(matrix.rows(), 5);
    const auto csr = linalg::DeviceCsr::upload(executor(), matrix.view());
    const CsrView view{{csr.offsets.data(), matrix.row_offsets.size()},
                       {csr.columns.data(), matrix.columns.size()},
                       {csr.values.data(), matrix.values.size()},
                       true};
    if (!executor().holds(csr.values.data())) {
        EXPECT_THROW(Solver(view, {}, device()), InputError);
        return;
    }
    const device::Buffer<double> rhs(executor(), b);
    for (const Method method : {Method::cg, Method::direct}) {
        const auto x = device::Buffer<double>::zeros(executor(), matrix.rows());
        const std::size_t before = executor().copied_bytes();
        Solver solver(view, {.method = method}, device());
        solver.update_values(view.values);
        solver.solve({rhs.data(), b.size()}, {x.data(), b.size()});
        EXPECT_EQ(executor().copied_bytes() - before < matrix.values.size() * sizeof(double) / 2,
                  method == Method::cg);
        EXPECT_LE(relative_residual(matrix, b, device::to_host(executor(), x.data(), x.size())),
                  1e-8);
    }
}

TEST_P(Methods, TheIterationLimitKeepsTheBestAnswer) {
    const CsrMatrix matrix = load_problem("laplace2d:30").matrix;
    const Vector b = random_vector(matrix.rows(), 3);
    int calls = 0;
    const Solved solved = solve(matrix, b,
                                {.preconditioner = Preconditioner::amg,
                                 .max_iterations = 3,
                                 .on_progress = [&calls](int, double) { ++calls; }});
    EXPECT_EQ(solved.report.status, Status::max_iterations);
    EXPECT_EQ(solved.report.iterations, 3);
    EXPECT_EQ(calls, 3);
    EXPECT_NEAR(solved.report.residual, relative_residual(matrix, b, solved.x), 1e-12);
    EXPECT_NEAR(solved.report.history.back(), solved.report.residual, 1e-12);
}

TEST_P(Methods, NoVectorCrossesDuringTheIteration) {
    const CsrMatrix matrix = load_problem("laplace2d:100").matrix;
    for (const Method method : {Method::cg, Method::gmres}) {
        std::vector<std::size_t> copied;
        const auto count = [&copied](int, double) { copied.push_back(executor().copied_bytes()); };
        expect_solves(matrix, {.method = method, .on_progress = count});
        ASSERT_GE(copied.size(), 8);
        EXPECT_LT(copied.back() - copied.front(), matrix.rows() * sizeof(float));
    }
}

TEST_P(Methods, UnsortedAndRepeatedColumnsAreMerged) {
    CsrMatrix matrix{2, {0, 3, 5}, {1, 0, 0, 1, 0}, {-1, 1, 1, 2, -1}};
    Solver solver(matrix.view(), {}, device());
    EXPECT_THAT(solver.setup().warnings, testing::Contains(HasSubstr("sorted")));
    Vector x(2);
    solver.solve(Vector{0, 3}, x);
    EXPECT_LE(deviation(x, {1, 2}), 1e-8);
    matrix.values[1] = 4;
    solver.update_values(matrix.values);
    solver.solve(Vector{3, 3}, x);
    EXPECT_LE(deviation(x, {1, 2}), 1e-8);
}

TEST_P(Methods, BadArraysAndOptionsAreRefusedByName) {
    const CsrMatrix good{2, {0, 1, 2}, {0, 1}, {1, 2}};
    const auto refused = [](const CsrMatrix& matrix, const SolverOptions& options,
                            const char* cause) {
        EXPECT_THAT([&] { Solver(matrix.view(), options, device()); },
                    testing::ThrowsMessage<InputError>(HasSubstr(cause)));
    };
    refused({}, {}, "no rows");
    refused({2, {1, 2, 3}, {0, 1}, {1, 2}}, {}, "from 0");
    refused({2, {0, 9, 2}, {0, 1}, {1, 2}}, {}, "must ascend");
    refused({2, {0, 1, 2}, {0, 2}, {1, 2}}, {}, "has column 2");
    refused({2, {0, 1, 2}, {-1, 1}, {1, 2}}, {}, "has column -1");
    refused({2, {0, 1, 2}, {0, 1}, {1, NAN}}, {}, "row 1");
    refused(good, {.tolerance = 0}, "tolerance");
    refused(good, {.multigrid = {.degree = 99}}, "degree");
    refused(good, {.multigrid = {.block_size = 3}}, "block size");
    refused(good, {.multigrid = {.near_nullspace = {3, 1, {1, 1, 1}}}}, "length 2");
    refused(good, {.multigrid = {.coordinates = {3, 2, Vector(6)}}}, "3 nodes");
    refused(good, {.multigrid = {.coarse_levels = {{good, good, {1, {0, 0}}}}}}, "R of level 1");

    Solver solver(good.view(), {}, device());
    Vector x(2);
    EXPECT_THROW(solver.solve(Vector{1}, x), InputError);
    EXPECT_THROW(solver.solve(Vector{1, NAN}, x), InputError);
    EXPECT_THROW(solver.solve(x, x), InputError);
    EXPECT_THROW(solver.update_values(Vector{1}), InputError);
    EXPECT_THROW(solver.update_values(Vector{1, INFINITY}), InputError);
    EXPECT_TRUE(solver.solve(Vector{1, 4}, x).converged());
    EXPECT_LE(deviation(x, {1, 2}), 1e-8);
}

}  // namespace
}  // namespace wavelane::test
