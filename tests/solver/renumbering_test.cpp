// A shuffled matrix is solved in a better order, which its caller never sees.

#include <numeric>

#include "solver/fixture.hpp"

namespace wavelane::test {
namespace {

class Renumbering : public SolverTest {
protected:
    void SetUp() override {
        if (!executor().traits().runs_setup || GetParam().options.portable_kernels) {
            GTEST_SKIP() << "its kernels are tested on a smaller matrix";
        }
    }

    /// Just large enough for the device to renumber. The columns of its rows do not ascend.
    static CsrMatrix shuffled_grid() {
        const bool on_cpu = executor().traits().shares_host_memory;
        const CsrMatrix grid = load_problem(on_cpu ? "laplace2d:330" : "laplace2d:1010").matrix;
        std::vector<Index> origin(grid.rows());
        std::iota(origin.begin(), origin.end(), 0);
        std::shuffle(origin.begin(), origin.end(), std::mt19937(1));
        std::vector<Index> place(origin.size());
        for (Index i = 0; i < grid.rows(); ++i) {
            place[origin[i]] = i;
        }
        CsrMatrix matrix{.column_count = grid.rows()};
        for (const Index row : origin) {
            for (Offset entry = grid.row_offsets[row]; entry < grid.row_offsets[row + 1]; ++entry) {
                matrix.columns.push_back(place[grid.columns[entry]]);
                matrix.values.push_back(grid.values[entry]);
            }
            matrix.row_offsets.push_back(matrix.nonzeros());
        }
        return matrix;
    }
    static CsrMatrix shuffled_mesh() {
        return load_problem(executor().traits().shares_host_memory ? "fem2d:330" : "fem2d:1010")
            .matrix;
    }
};
WAVELANE_TEST_ON_EVERY_DEVICE(Renumbering);

TEST_P(Renumbering, AnswersAndErrorsAreInTheCallersOrder) {
    CsrMatrix matrix = shuffled_mesh();
    const Vector exact = random_vector(matrix.rows(), 6);
    Solver solver(matrix.view(), {}, device());
    EXPECT_THAT(solver.setup().warnings, testing::Contains(HasSubstr("renumbered")));
    for (int step = 0; step < 2; ++step) {
        Vector x(exact.size());
        EXPECT_TRUE(solver.solve(multiply(matrix, exact), x).converged());
        EXPECT_LE(deviation(x, exact), 1e-5);
        std::ranges::for_each(matrix.values, [](double& value) { value *= 1.5; });
        solver.update_values(matrix.values);
    }
    matrix.values[matrix.row_offsets[77]] = NAN;
    const auto names_the_row = testing::ThrowsMessage<InputError>(HasSubstr("row 77 "));
    EXPECT_THAT([&] { solver.update_values(matrix.values); }, names_the_row);
    EXPECT_THAT([&] { Solver(matrix.view(), {}, device()); }, names_the_row);
    matrix.values[matrix.row_offsets[77]] = 1;
    matrix.columns[matrix.row_offsets[78] - 1] = INT32_MAX;
    EXPECT_THAT([&] { Solver(matrix.view(), {}, device()); }, names_the_row);
}

TEST_P(Renumbering, FollowsASortAndServesThePreconditionerToo) {
    const CsrMatrix matrix = shuffled_grid();
    Solver solver(matrix.view(), multigrid_cg, device());
    EXPECT_THAT(solver.setup().warnings, testing::Contains(HasSubstr("renumbered")));
    const Vector exact = random_vector(matrix.rows(), 2);
    Vector x(exact.size());
    solver.precondition(multiply(matrix, exact), x);
    std::ranges::transform(x, exact, x.begin(), std::minus());
    // One cycle takes away most of a rough error.
    EXPECT_LT(dot(x, multiply(matrix, x)), 0.05 * dot(exact, multiply(matrix, exact)));
}

}  // namespace
}  // namespace wavelane::test
