// What is done to a system before a method sees it.

#include "linalg/spanning_forest.hpp"
#include "solver/fixture.hpp"
#include "solver/prepared_system.hpp"
#include "support/awkward_systems.hpp"

namespace wavelane::test {
namespace {

class Preparation : public SolverTest {
protected:
    static Box box_held_by(double penalty, double sign = 1) {
        Box box({12, 7, 7});
        box.conduct([sign](Index i, Index j) { return sign * (1 + 0.1 * ((i + j) % 9)); });
        box.hold_ends(penalty);
        return box;
    }
    static void expect_quick_cg(const Box& box, const char* step) {
        const Solved solved =
            solve(to_csr(box.rows), box.b, {.preconditioner = Preconditioner::amg});
        EXPECT_THAT(solved.setup.reason, HasSubstr(step));
        EXPECT_EQ(solved.setup.method, Method::cg);
        EXPECT_EQ(solved.setup.precision, Precision::mixed);
        EXPECT_TRUE(solved.report.converged());
        EXPECT_LE(solved.report.iterations, 30) << step;
        EXPECT_LE(deviation(solved.x, refined_lu(box.rows, box.b)), 1e-6);
    }
};
WAVELANE_TEST_ON_EVERY_DEVICE(Preparation);

TEST_P(Preparation, BoundaryRowsAndUnitsDoNotKeepAProblemFromCg) {
    for (const double sign : {1, -1}) {
        expect_quick_cg(box_held_by(0, sign), "98 rows that fix a value");
        expect_quick_cg(box_held_by(1e30, sign), "98 rows that fix a value");
    }
    const Vector ones(box_held_by(2).size(), 1);
    Vector units = random_vector(std::ssize(ones), 1);
    Vector signs = units;
    std::ranges::for_each(units, [](double& value) { value = std::pow(1e6, value); });
    std::ranges::for_each(signs, [](double& value) { value = std::copysign(1, value); });
    for (const auto& [of_rows, of_columns, step] : {std::tuple{units, ones, "the rows were scaled"},
                                                    {ones, units, "columns were scaled"},
                                                    {signs, ones, "one sign"}}) {
        Box box = box_held_by(2);
        box.scale(of_rows, of_columns);
        expect_quick_cg(box, step);
    }
}

TEST_P(Preparation, OnlyAFlowWithoutCirculationIsMadeSymmetric) {
    const auto is_symmetrized = [](const Rows& rows) {
        const CsrMatrix matrix = to_csr(rows);
        return solver::PreparedSystem(context(), {solver::PlacedMatrix{matrix.view()}}, {}, {})
            .symmetric();
    };
    constexpr Index side = 30;
    Rows even_wind = flow_grid(side, 0);
    for (Index i = 0; i < side * side; ++i) {
        even_wind[i][i] += 0.1;
        if (i % side > 0) {
            even_wind[i][i - 1] -= 0.1;
        }
    }
    EXPECT_TRUE(is_symmetrized(even_wind));
    EXPECT_FALSE(is_symmetrized(flow_grid(side, 1)));
}

TEST_P(Preparation, NothingIsCopiedWhereNothingIsNeeded) {
    for (const char* source : {"laplace2d:20", "checker3d:14", "elasticity3d:3"}) {
        const CsrMatrix matrix = load_problem(source).matrix;
        const solver::PreparedSystem system(context(), {solver::PlacedMatrix{matrix.view()}}, {},
                                            {});
        EXPECT_EQ(system.matrix(), &system.stored().given()) << source;
        EXPECT_EQ(system.stored().preparation().weights, nullptr) << source;
    }
}

TEST_P(Preparation, NewValuesMayNeedAnotherPreparation) {
    CsrMatrix matrix = to_csr(box_held_by(2).rows);
    Solver solver(matrix.view(), multigrid_cg, device());
    Vector x(matrix.rows());
    for (const double penalty : {1e30, 1e20, 3.0, 1e25}) {
        const Box box = box_held_by(penalty, penalty == 1e25 ? -1 : 1);
        std::ranges::copy(to_csr(box.rows).values, matrix.values.begin());
        solver.update_values(matrix.values);
        EXPECT_TRUE(solver.solve(box.b, x).converged()) << penalty;
        EXPECT_LE(deviation(x, refined_lu(box.rows, box.b)), 1e-5) << penalty;
    }
}

TEST_P(Preparation, ThePreconditionerStaysSymmetric) {
    for (const Rows& rows : {box_held_by(1e10).rows, separate_grids({20, 9})}) {
        const CsrMatrix matrix = to_csr(rows);
        Solver solver(matrix.view(), {.multigrid = {.precision = Precision::full}}, device());
        const Vector u = random_vector(matrix.rows(), 1);
        const Vector v = random_vector(matrix.rows(), 2);
        Vector of_u(u.size());
        Vector of_v(v.size());
        solver.precondition(u, of_u);
        solver.precondition(v, of_v);
        EXPECT_GT(dot(u, of_u), 0);
        EXPECT_NEAR(dot(v, of_u), dot(u, of_v), 1e-12 * dot(u, of_u));
    }
}

TEST_P(Preparation, EachFloatingPartGetsTheSolutionWithoutAMean) {
    const CsrMatrix matrix = to_csr(separate_grids({30, 2, 17}));
    const Vector expected = without_means({30, 2, 17});
    Vector b = multiply(matrix, expected);
    for (const SolverOptions& options : {multigrid_cg, SolverOptions{Method::direct}}) {
        const Solved solved = expect_solves(matrix, b, options);
        EXPECT_THAT(solved.setup.reason, HasSubstr("3 parts"));
        EXPECT_LE(deviation(solved.x, expected), 1e-5);
        EXPECT_LE(solved.report.iterations, 25);
    }
    // The whole still adds up to zero.
    b.front() += 1;
    b.back() -= 1;
    EXPECT_THAT(solve(matrix, b).report.diagnosis, HasSubstr("not consistent"));
}

TEST_P(Preparation, AFloatingPartBesideAHeldOneIsFound) {
    for (const Index side : {3, 25}) {
        Rows rows = separate_grids({30, side});
        rows[0][0] += 1;
        const CsrMatrix matrix = to_csr(rows);
        const Vector expected = without_means({30, side});
        for (const SolverOptions& options :
             {SolverOptions{}, multigrid_cg, SolverOptions{Method::direct}}) {
            const Solved solved = expect_solves(matrix, multiply(matrix, expected), options);
            EXPECT_THAT(solved.setup.reason, HasSubstr("one part")) << side;
            EXPECT_LE(deviation(solved.x, expected), 1e-5) << side;
        }
    }
}

TEST_P(Preparation, AForestFindsThePartsOfARandomGraph) {
    constexpr Index nodes = 3000;
    std::mt19937 engine(nodes);
    Rows rows(nodes);
    std::vector<Index> part(nodes);
    std::iota(part.begin(), part.end(), 0);
    for (Index link = 0; link < 2 * nodes / 3; ++link) {
        const auto i = static_cast<Index>(engine() % nodes);
        const auto j = static_cast<Index>(engine() % nodes);
        connect(rows, i, j, 1);
        const auto [low, high] = std::minmax({part[i], part[j]});
        std::ranges::replace(part, high, low);
    }
    std::map<Index, Index> numbers;
    for (Index& label : part) {
        label = numbers.emplace(label, numbers.size()).first->second;
    }
    device::Executor& builder = executor().builder();
    const auto csr = linalg::DeviceCsr::upload(builder, to_csr(rows).view());
    const linalg::SpanningForest forest(builder, linalg::IndexMap(nodes),
                                        {{csr.view(), nullptr, nullptr}});
    EXPECT_EQ(device::to_host(builder, forest.tree_of_node.data(), nodes), part);
}

}  // namespace
}  // namespace wavelane::test
