#include "solver/fixture.hpp"

namespace wavelane::test {
namespace {

using testing::ThrowsMessage;

class NullSpace : public SolverTest {
protected:
    /// The solution must be the one that has no part along the vector.
    static void expect_least_solution(Solver& solver, const Rows& rows, const Vector& null) {
        Vector exact = random_vector(std::ssize(rows), 1);
        const double share = dot(exact, null) / dot(null, null);
        exact = tabulate(std::ssize(rows), [&](Index i) { return exact[i] - share * null[i]; });
        Vector x(rows.size());
        const SolveReport report = solver.solve(multiply(to_csr(rows), exact), x);
        EXPECT_TRUE(report.converged()) << report.diagnosis;
        EXPECT_EQ(report.note, "");
        EXPECT_LE(deviation(x, exact), 1e-6) << solver.setup().specification;
    }
    static SolverOptions with(const Vector& null, SolverOptions options = {}) {
        options.nullspace = {static_cast<Index>(null.size()), 1, null};
        return options;
    }
};
WAVELANE_TEST_ON_EVERY_DEVICE(NullSpace);

TEST_P(NullSpace, EveryKindOfSolverLeavesItOut) {
    // Scaling hides the constant from a search, and a flow leaves it to the columns alone.
    const Vector null = tabulate(196, [](Index i) { return 1 + 0.3 * std::sin(0.05 * i); });
    for (const double wind : {0.0, 0.3}) {
        Rows rows = neumann_grid(14);
        for (Index i = 1; i < 196; ++i) {
            rows[i][i] += wind;
            rows[i][i - 1] -= wind;
        }
        for (Index i = 0; i < 196; ++i) {
            for (auto& [j, value] : rows[i]) {
                value /= null[i] * null[j];
            }
        }
        const CsrMatrix matrix = to_csr(rows);
        for (const SolverOptions& options :
             {SolverOptions{}, SolverOptions{Method::direct},
              SolverOptions{.preconditioner = Preconditioner::amg}}) {
            Solver solver(matrix.view(), with(null, options), device());
            expect_least_solution(solver, rows, null);
        }
        Solver unstored(function_of(matrix), with(null, {.preconditioner_matrix = matrix.view()}),
                        device());
        expect_least_solution(unstored, rows, null);
    }
}

TEST_P(NullSpace, APressureThatIsFixedOnlyUpToAConstant) {
    // Flows along a line of cells with closed ends.
    constexpr Index cells = 30;
    Rows rows(2 * cells - 1);
    Vector null(rows.size());
    std::fill(null.begin() + cells - 1, null.end(), 1);
    for (Index face = 0; face + 1 < cells; ++face) {
        rows[face][face] = 1 + face % 3;
        for (const Index side : {0, 1}) {
            rows[face][cells - 1 + face + side] = rows[cells - 1 + face + side][face] =
                1 - 2 * side;
        }
    }
    const CsrMatrix matrix = to_csr(rows);
    for (const Method method : {Method::automatic, Method::minres}) {
        Solver solver(matrix.view(), with(null, {method}), device());
        expect_least_solution(solver, rows, null);
        Vector x(rows.size());
        EXPECT_THAT(solver.solve(null, x).diagnosis, HasSubstr("part along the null space"));
    }
}

TEST_P(NullSpace, VectorsThatAreNotNullAreRefusedOrDropped) {
    const Vector ones(144, 1);
    const CsrMatrix regular = to_csr(flow_grid(12, 0));
    CsrMatrix matrix = to_csr(neumann_grid(12));
    Box held({9, 4, 4});
    held.conduct([](Index, Index) { return 1e12; });
    held.hold_ends(0);
    const auto expect_refusal = [](const CsrMatrix& of, const Vectors& vectors, const char* words) {
        EXPECT_THAT([&] { Solver(of.view(), {.nullspace = vectors}, device()); },
                    ThrowsMessage<InputError>(HasSubstr(words)));
    };
    expect_refusal(regular, {144, 1, ones}, "does not annihilate vector 0");
    expect_refusal(to_csr(held.rows), {144, 1, ones}, "does not annihilate vector 0");
    expect_refusal(matrix, {144, 2, Vector(288, 1)}, "vector 1 of the null space");
    expect_refusal(matrix, {72, 2, ones}, "of length 144");

    Solver solver(matrix.view(), with(ones), device());
    solver.update_values(regular.values);
    EXPECT_THAT(solver.setup().warnings, testing::Contains(HasSubstr("no longer annihilates")));
    expect_finds(solver, flow_grid(12, 0));
}

}  // namespace
}  // namespace wavelane::test
