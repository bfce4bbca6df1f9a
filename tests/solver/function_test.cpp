// A caller's function as the matrix, and a separate matrix for the preconditioner.

#include "linalg/system_matrix.hpp"
#include "solver/fixture.hpp"

namespace wavelane::test {
namespace {

using testing::ThrowsMessage;
using Function = SolverTest;
WAVELANE_TEST_ON_EVERY_DEVICE(Function);

TEST_P(Function, AloneItGetsAMethodThatSuitsIt) {
    for (const auto& [rows, tree] : {std::pair(flow_grid(12, 0), "cg(none)"),
                                     {shifted(flow_grid(12, 0), -9), "cg(none)"},
                                     {saddle_point(8), "minres(none)"},
                                     {flow_grid(12, 1), "gmres(none)"}}) {
        const CsrMatrix matrix = to_csr(rows);
        Solver solver(function_of(matrix), {}, device());
        expect_finds(solver, rows);
        EXPECT_EQ(solver.setup().specification, tree);
    }
}

TEST_P(Function, ASeparateMatrixPreconditionsItOrAStoredOne) {
    const CsrMatrix likeness = to_csr(flow_grid(30, 0));
    const SolverOptions options{.preconditioner_matrix = likeness.view()};
    for (const Rows& rows : {shifted(flow_grid(30, 0), 0.01), flow_grid(30, 0.05)}) {
        const CsrMatrix matrix = to_csr(rows);
        Solver stored(matrix.view(), options, device());
        Solver unstored(function_of(matrix), options, device());
        for (Solver* solver : {&stored, &unstored}) {
            EXPECT_LE(expect_finds(*solver, rows).iterations, 25);
            EXPECT_LE(expect_finds(*solver, transposed(rows), {.transpose = true}).iterations, 25);
            EXPECT_EQ(solver->setup().preconditioner, Preconditioner::amg);
        }
    }
}

TEST_P(Function, BothMatricesMayChange) {
    CsrMatrix matrix = to_csr(flow_grid(20, 0));
    CsrMatrix likeness = matrix;
    const SolverOptions options{.method = Method::direct, .preconditioner_matrix = likeness.view()};
    Solver stored(matrix.view(), options, device());
    Solver unstored(function_of(matrix), options, device());
    const Rows rows = flow_grid(20, 0.2);
    std::ranges::copy(to_csr(rows).values, matrix.values.begin());
    stored.update_values(matrix.values);
    for (Solver* solver : {&stored, &unstored}) {
        EXPECT_GT(expect_finds(*solver, rows).iterations, 3);
        EXPECT_FALSE(solver->setup().symmetric);
        solver->update_preconditioner_values(matrix.values);
        EXPECT_EQ(expect_finds(*solver, rows).iterations, 1);
    }
}

TEST_P(Function, AProductThatSharesNoCopyTakesNewValues) {
    if (!executor().traits().runs_setup) {
        GTEST_SKIP() << "this device's data is built on the CPU";
    }
    const CsrMatrix first = to_csr(flow_grid(9, 0.1));
    const CsrMatrix second = to_csr(flow_grid(9, 0.7));
    linalg::SystemMatrix matrix(context(), first.view());
    linalg::Operand operand(context(), {matrix.scaled(), matrix.map()}, matrix.properties());
    const auto product = operand.product();
    matrix.update_values(second.values);
    operand.take_new_values({matrix.scaled(), matrix.map()}, matrix.properties());
    ASSERT_TRUE(product->take_new_values());

    const Vector x = random_vector(81, 1);
    const device::Buffer<double> in(executor(), x);
    const device::Buffer<double> out(executor(), 81);
    product->apply(in.data(), out.data());
    const Vector expected = multiply(second, x);
    EXPECT_LE(deviation(device::to_host(executor(), out.data(), 81),
                        tabulate(81, [&](Index i) { return matrix.scaled().scale * expected[i]; })),
              1e-14);
}

TEST_P(Function, ARowThatOnlyItsLikenessFixesStaysInTheSystem) {
    Box box({10, 4, 4});
    box.conduct([](Index, Index) { return 1; });
    Box held = box;
    box.hold_ends(5);
    held.hold_ends(0);
    const CsrMatrix matrix = to_csr(box.rows);
    const CsrMatrix likeness = to_csr(held.rows);
    Solver solver(function_of(matrix), {.preconditioner_matrix = likeness.view()}, device());
    expect_finds(solver, box.rows);
}

TEST_P(Function, PassesNoWrongAnswer) {
    unsigned converged = 0;
    for (unsigned seed = 1; seed <= seeds(72); ++seed) {
        SCOPED_TRACE(seed);
        const AwkwardSystem system(4000 + seed);
        const CsrMatrix matrix = system.matrix();
        SolverOptions options{.max_iterations = 300};
        if (seed % 3 != 0) {
            options.preconditioner_matrix = matrix.view();
        }
        Vector x(matrix.rows());
        const SolveReport report =
            Solver(function_of(matrix), options, device()).solve(system.rhs(), x);
        expect_honest(system.exact, system.uncertainty, report, x);
        converged += report.converged() ? 1 : 0;
    }
    EXPECT_GE(converged, seeds(36));
}

TEST_P(Function, AnXThatFitsTheRoundingOfItsProductsIsNoSolution) {
    // Plain LU is right to only two digits here.
    const AwkwardSystem system(1145);
    const CsrMatrix matrix = system.matrix();
    Solver unstored(function_of(matrix), {.preconditioner_matrix = matrix.view()}, device());
    Solver stored(matrix.view(), {Method::bicgstab, Preconditioner::lu}, device());
    // Whether the rounding cancels is a matter of chance, so each factor is a new draw.
    for (int draw = 0; draw < 12; ++draw) {
        const double factor = 1 + draw / 73.0;
        const Vector b = tabulate(matrix.rows(), [&](Index i) { return factor * system.rhs()[i]; });
        const Vector exact =
            tabulate(matrix.rows(), [&](Index i) { return factor * system.exact[i]; });
        for (Solver* solver : {&unstored, &stored}) {
            Vector x(matrix.rows());
            const SolveReport report = solver->solve(b, x, {.max_iterations = 600});
            EXPECT_TRUE(!report.converged() || deviation(x, exact) <= 1e-5) << draw;
        }
    }
}

TEST_P(Function, ColumnsInAnotherUnitAreNotTakenForSingularity) {
    for (unsigned seed = 0; seed < seeds(36); ++seed) {
        Box box({3, 3, 1});
        box.conduct([seed](Index i, Index j) { return 1.0 + (i + 2 * j + seed) % 5; });
        box.hold_ends(0);
        box.scale(Vector(9, 1), tabulate(9, [seed](Index i) {
                      return i > 2 + static_cast<Index>(seed % 3) ? std::pow(10.0, 1 + seed / 3)
                                                                  : 1;
                  }));
        const CsrMatrix matrix = to_csr(box.rows);
        Vector x(9);
        const SolveReport report = Solver(function_of(matrix), {}, device()).solve(box.b, x);
        EXPECT_TRUE(!report.converged() || deviation(x, refined_lu(box.rows, box.b)) <= 1e-5)
            << seed;
    }
}

TEST_P(Function, MistakesAreNamed) {
    CsrMatrix matrix = to_csr(flow_grid(6, 1));
    const CsrMatrix other = to_csr(flow_grid(5, 1));
    const auto expect_refusal = [](const auto& call, const char* words) {
        EXPECT_THAT(call, ThrowsMessage<InputError>(HasSubstr(words)));
    };
    const auto set_up = [&](const MatrixFunction& function, const SolverOptions& options) {
        return [=] { Solver(function, options, device()); };
    };
    expect_refusal(set_up({36}, {}), "function is empty");
    expect_refusal(set_up(function_of(matrix), multigrid_cg), "needs a matrix's entries");
    expect_refusal(set_up(function_of(matrix), {.preconditioner_matrix = other.view()}),
                   "has 25 rows");

    Solver solver(MatrixFunction{36, function_of(matrix).multiply}, {}, device());
    Vector x(36);
    expect_refusal([&] { solver.solve(Vector(36, 1), x, {.transpose = true}); },
                   "product with the transpose");
    expect_refusal([&] { solver.update_values(matrix.values); }, "no values");
    expect_refusal([&] { solver.update_preconditioner_values(matrix.values); },
                   "no separate matrix");
    const double kept = std::exchange(matrix.values[3], NAN);
    expect_refusal([&] { solver.solve(Vector(36, 1), x); }, "not finite");
    matrix.values[3] = kept;
    expect_finds(solver, flow_grid(6, 1));
}

}  // namespace
}  // namespace wavelane::test
