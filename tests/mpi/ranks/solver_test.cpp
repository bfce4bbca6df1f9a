#include <numeric>

#include "mpi/ranks/dealt_matrix.hpp"

namespace wavelane::test {
namespace {

const SolverOptions with_multigrid{.preconditioner = Preconditioner::amg};

const Device& rank_cpu() {
    return rank_devices().front();
}

CsrMatrix generated(const std::string& source) {
    return load_problem(source).matrix;
}

TEST(SharedSolver, PreconditionsWhetherOrNotRowsMove) {
    for (const char* source : {"laplace3d:26", "laplace2d:30"}) {
        const DealtMatrix matrix(generated(source));
        const Vector b = random_vector(matrix.whole.rows(), 1);
        Solver solver(matrix.rows.view(), {}, rank_cpu());
        Vector r = b;
        Vector x(b.size());
        for (int step = 0; step < 20; ++step) {
            Vector z(matrix.rows.rows());
            solver.precondition(matrix.part({matrix.whole.rows(), 1, r}).values, z);
            std::ranges::transform(x, world_communicator().concatenate<double>(z), x.begin(),
                                   std::plus());
            std::ranges::transform(b, multiply(matrix.whole, x), r.begin(), std::minus());
        }
        EXPECT_LT(relative_residual(matrix.whole, b, x), 1e-4) << source;
        EXPECT_EQ(solver.setup().preconditioner, Preconditioner::amg);
    }
}

TEST(SharedSolver, MultigridConvergesAsOnOneProcess) {
    for (const char* source : {"varcoef3d:26", "aniso2d:100", "fem2d:100"}) {
        const DealtMatrix matrix(generated(source));
        for (const Device& device : rank_devices()) {
            SCOPED_TRACE(source + (" on " + device.info().id));
            // Roots that a GPU elects take more iterations than the CPU's.
            const bool elects = device.info().id.starts_with("cuda");
            const SetupReport setup =
                matrix.expect_as_alone(with_multigrid, device, elects ? 2 : 1.2);
            EXPECT_EQ(setup.levels.front().ranks, world().size());
            EXPECT_EQ(setup.levels.front().rows, matrix.whole.rows());
            EXPECT_EQ(setup.levels.front().nonzeros, matrix.whole.nonzeros());
            EXPECT_EQ(setup.levels.back().ranks, 1);
            EXPECT_EQ(setup.warnings.size(), source == std::string("fem2d:100") ? 1 : 0);
        }
    }
}

TEST(SharedSolver, TakesEveryMultigridOption) {
    const DealtMatrix matrix(generated("laplace2d:96"));
    for (const MultigridOptions& multigrid :
         {MultigridOptions{.smoother = Smoother::sgs}, MultigridOptions{.max_levels = 1},
          MultigridOptions{.smoother = Smoother::jacobi, .max_levels = 2},
          MultigridOptions{.precision = Precision::full, .restriction = Restriction::transposed}}) {
        matrix.expect_as_alone({.multigrid = multigrid}, rank_cpu(), 1.5);
        matrix.expect_as_alone({.multigrid = multigrid}, rank_devices().back(), 2);
    }
}

TEST(SharedSolver, CarriesRigidBodyModesAcrossRanks) {
    const Problem problem = load_problem("elasticity3d:14");
    const DealtMatrix matrix(problem.matrix, 3);
    SolverOptions options{.preconditioner = Preconditioner::amg};
    options.multigrid.near_nullspace = problem.near_nullspace;
    matrix.expect_as_alone(options, rank_cpu());
    matrix.expect_as_alone(options, rank_devices().back(), 2);

    // The rotation about the axis before a coordinate's moves the axis after it by that coordinate.
    options.multigrid = {.block_size = 3, .coordinates = {matrix.whole.rows() / 3, 3, {}}};
    for (Index axis = 0; axis < 3; ++axis) {
        for (Index row = (axis + 1) % 3; row < matrix.whole.rows(); row += 3) {
            options.multigrid.coordinates.values.push_back(
                problem.near_nullspace.column(3 + (axis + 2) % 3)[row]);
        }
    }
    matrix.expect_as_alone(options, rank_cpu());
}

TEST(SharedSolver, SolvesUnsymmetricSingularAndIndefiniteSystems) {
    Rows upwind = to_rows(generated("laplace2d:92"));
    for (Index i = 200; i < std::ssize(upwind); ++i) {
        upwind[i][i - 200] -= 0.01;
        upwind[i][i] += 0.01;
    }
    DealtMatrix(to_csr(upwind)).expect_as_alone({}, rank_cpu());
    DealtMatrix(to_csr(neumann_grid(92))).expect_as_alone({}, rank_cpu());

    Rows saddle = to_rows(generated("laplace2d:92"));
    saddle[8000][8000] = -4;
    EXPECT_EQ(DealtMatrix(to_csr(saddle)).expect_as_alone({}, rank_cpu()).method, Method::direct);
}

TEST(SharedSolver, PreparesRowsWhoseNeighboursAreOnOtherRanks) {
    for (const double penalty : {0.0, 1e30}) {
        Box box({24, 20, 20});
        box.conduct([](Index i, Index j) { return -1e-9 * (1 + (i + j) % 3); });
        box.hold_ends(penalty);
        const Vector exponents = random_vector(box.size(), 1);
        box.scale(tabulate(box.size(), [&](Index i) { return std::pow(1e4, exponents[i]); }),
                  Vector(box.size(), 1));
        for (const Device& device : rank_devices()) {
            EXPECT_THAT(
                DealtMatrix(to_csr(box.rows)).expect_finds(random_vector(box.size(), 2), device),
                testing::HasSubstr("800 rows that fix a value were taken out; the rows were"));
        }
    }
}

TEST(SharedSolver, FindsFloatingPartsThatSpanRanks) {
    Rows rows = separate_grids({70, 3, 60, 40});
    for (const char* parts : {"4 parts", "3 parts"}) {
        for (const Device& device : rank_devices()) {
            EXPECT_THAT(
                DealtMatrix(to_csr(rows)).expect_finds(without_means({70, 3, 60, 40}), device),
                testing::HasSubstr(parts));
        }
        rows[70 * 70 - 1][70 * 70 - 1] += 1;
    }
}

TEST(SharedSolver, RepartitionsAPatternThatIsNotSymmetric) {
    Rows rows = to_rows(generated("fem2d:92"));
    for (Index i = 0; i < std::ssize(rows); i += 50) {
        rows[i][(i + 4321) % std::ssize(rows)] -= rows[i][i] / 100;
        rows[i][i] *= 1.01;
    }
    EXPECT_THAT(DealtMatrix(to_csr(rows)).expect_as_alone({}, rank_cpu()).warnings,
                testing::Contains(testing::HasSubstr("repartitioned")));
}

TEST(SharedSolver, CopesWithARankThatHasNoAggregates) {
    Rows rows = to_rows(generated("laplace2d:130"));
    const auto size = static_cast<Index>(rows.size());
    // First the rank still meets aggregates of the next, and then none at all.
    for (const Index beyond : {0, 500}) {
        for (Index i = 0; i <= size / world().size() + beyond; ++i) {
            rows[i][i] += 100;
        }
        for (const Device& device : rank_devices()) {
            DealtMatrix(to_csr(rows)).expect_as_alone(with_multigrid, device, 2);
        }
    }
}

TEST(SharedSolver, RepartitionsSlabsThatCutTheStrongCouplings) {
    constexpr Index width = 600;
    Rows rows(width * 16);
    for (Index i = 0; i < std::ssize(rows); ++i) {
        rows[i][i] += i < width ? 1000 : 0;
        if (i % width > 0) {
            connect(rows, i, i - 1, 1);
        }
        if (i >= width) {
            connect(rows, i, i - width, 1000);
        }
    }
    EXPECT_THAT(DealtMatrix(to_csr(rows)).expect_as_alone(with_multigrid, rank_cpu()).warnings,
                testing::Contains(testing::HasSubstr("repartitioned")));
}

TEST(SharedSolver, TakesAnyShareOfTheRows) {
    const CsrMatrix matrix = generated("laplace2d:92");
    std::vector<GlobalIndex> counts(world().size());
    counts.back() = matrix.rows();
    const SetupReport setup =
        DealtMatrix(matrix, comm::Ownership(counts)).expect_as_alone(with_multigrid, rank_cpu());
    EXPECT_EQ(setup.levels.front().ranks, world().size());

    DealtMatrix(generated("laplace2d:1")).expect_as_alone({}, rank_cpu());
    DealtMatrix(generated("fem2d:50")).expect_as_alone(with_multigrid, rank_cpu());
    DealtMatrix(matrix).expect_as_alone({.method = Method::direct}, rank_cpu());
}

TEST(SharedSolver, TakesUnsortedRowsNewValuesAndSeveralRightHandSides) {
    for (const char* source : {"varcoef3d:21", "fem2d:92"}) {
        for (const Device& device : rank_devices()) {
            SCOPED_TRACE(source + (" on " + device.info().id));
            CsrMatrix reversed = generated(source);
            for (Index row = 0; row < reversed.rows(); row += 3) {
                const Offset first = reversed.row_offsets[row];
                const Offset end = reversed.row_offsets[row + 1];
                std::reverse(reversed.columns.begin() + first, reversed.columns.begin() + end);
                std::reverse(reversed.values.begin() + first, reversed.values.begin() + end);
            }
            Solver solver(DealtMatrix(reversed).rows.view(), with_multigrid, device);
            for (double& value : reversed.values) {
                value *= value > 0 ? 3.001 : 3;
            }
            const DealtMatrix changed(reversed);

            solver.update_values(changed.rows.values);

            EXPECT_THAT(changed.expect_solves(solver, 5).fallbacks, testing::IsEmpty());
        }
    }
}

TEST(SharedSolver, NeedsTwoReductionsForMostIterationsOfCg) {
    const DealtMatrix matrix(generated("laplace2d:92"));
    Solver solver(matrix.rows.view(), {.preconditioner = Preconditioner::jacobi}, rank_cpu());
    const std::int64_t before = world_communicator().traffic().collectives;

    const SolveReport report = matrix.expect_solves(solver);

    EXPECT_GT(report.iterations, 150);
    EXPECT_LT(world_communicator().traffic().collectives - before, 2 * report.iterations + 40);
}

TEST(SharedSolver, ThrowsOneRanksBadInputOnAll) {
    const auto refuses = [](const std::string& message) {
        return testing::ThrowsMessage<InputError>(testing::HasSubstr(message));
    };
    const bool last = world().rank() + 1 == world().size();
    for (const int side : {5, 92}) {
        const DealtMatrix matrix(
            generated((side == 5 ? "laplace2d:" : "fem2d:") + std::to_string(side)));
        const auto spoilt = [&](const std::function<void(LocalRows&)>& spoil) {
            return [&, spoil] {
                LocalRows rows = matrix.rows;
                if (last) {
                    spoil(rows);
                }
                const Solver solver(rows.view(), {}, rank_cpu());
            };
        };
        const std::string last_row = "row " + std::to_string(side * side - 1);
        EXPECT_THAT(spoilt([](LocalRows& rows) { rows.values.back() = NAN; }), refuses(last_row));
        EXPECT_THAT(spoilt([](LocalRows& rows) { rows.columns.back() = -1; }), refuses(last_row));
        EXPECT_THAT(spoilt([](LocalRows& rows) { rows.row_offsets[1] = -1; }), refuses("offsets"));

        Solver solver(matrix.rows.view(), {}, rank_cpu());
        const Vector b(matrix.rows.rows(), last ? HUGE_VAL : 1);
        Vector x(b.size());
        EXPECT_THAT([&] { solver.solve(b, x); }, refuses("right-hand side"));
        x.resize(x.size() + (last ? 1 : 0));
        EXPECT_THAT([&] { solver.solve(b, x); }, refuses("both need"));
        EXPECT_THAT([&] { solver.update_values(Vector(matrix.rows.nonzeros(), last ? NAN : 1)); },
                    refuses("finite"));
        EXPECT_THAT([&] { solver.update_values(Vector(matrix.rows.nonzeros(), last ? 1e308 : 1)); },
                    refuses("sum"));
        Vectors many{matrix.rows.rows(), last ? 2 : 1, Vector(b.size() * (last ? 2 : 1))};
        EXPECT_THAT([&] { solver.solve(Vectors(many), many); }, refuses("count"));
        matrix.expect_solves(solver);
    }
}

}  // namespace
}  // namespace wavelane::test
