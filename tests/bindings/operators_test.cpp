#include "bindings/fixture.hpp"
#include "support/model_problems.hpp"

namespace wavelane::test {
namespace {

int multiply_by(void* matrix, int64_t rows, const double* x, double* y) {
    std::ranges::copy(multiply(*static_cast<const CsrMatrix*>(matrix), {x, x + rows}), y);
    return 0;
}

double iterations_of(const CSolver& solver) {
    double iterations = 0;
    EXPECT_THAT(wavelane_solver_get_number(solver.get(), "iterations", &iterations), IsOk());
    return iterations;
}

TEST(COperators, AFunctionWithASeparateMatrix) {
    CsrMatrix matrix = to_csr(flow_grid(20, 0.2));
    const Arrays<> likeness(to_csr(flow_grid(20, 0)), 1);
    const CSolver solver = make_solver("cpu");
    wavelane_solver_set_text(solver.get(), "precond", "lu");
    EXPECT_THAT(wavelane_solver_set_preconditioner_matrix_i32(
                    solver.get(), matrix.rows(), matrix.nonzeros(), likeness.offsets.data(),
                    likeness.columns.data(), likeness.values.data(), 1),
                IsOk());
    ASSERT_THAT(
        wavelane_solver_setup_function(solver.get(), matrix.rows(), multiply_by, nullptr, &matrix),
        IsOk());
    expect_solution(solver.get(), matrix);
    EXPECT_GT(iterations_of(solver), 3);

    EXPECT_THAT(wavelane_solver_update_preconditioner_values(solver.get(), matrix.nonzeros(),
                                                             Vector(matrix.nonzeros(), NAN).data()),
                IsRefusal("the preconditioner's matrix"));
    EXPECT_THAT(wavelane_solver_update_preconditioner_values(solver.get(), matrix.nonzeros(),
                                                             Vector(matrix.values).data()),
                IsOk());
    expect_solution(solver.get(), matrix);
    EXPECT_EQ(iterations_of(solver), 1);

    const auto failing = [](void*, int64_t, const double*, double*) { return 7; };
    EXPECT_THAT(
        wavelane_solver_setup_function(solver.get(), matrix.rows(), failing, nullptr, nullptr),
        IsRefusal("returned 7"));
}

TEST(COperators, TheOptionsOfASolveNeedNoNewSetUp) {
    const Rows rows = flow_grid(24, 0.5);
    const CSolver solver = make_solver("cpu");
    wavelane_solver_set_text(solver.get(), "solver", "bicgstab");
    Arrays<> given(to_csr(rows), 0);
    ASSERT_THAT(given.set_up(solver.get()), IsOk());
    wavelane_solver_set_number(solver.get(), "transpose", 1);
    expect_solution(solver.get(), to_csr(transposed(rows)));
    const double usual = iterations_of(solver);

    const Vector b(rows.size(), 1);
    const auto solve = [&] {
        return wavelane_solver_solve(solver.get(), std::ssize(b), b.data(),
                                     Vector(b.size()).data());
    };
    wavelane_solver_set_number(solver.get(), "atol", 0.1);
    EXPECT_THAT(solve(), IsOk());
    EXPECT_LT(iterations_of(solver), usual);
    wavelane_solver_set_number(solver.get(), "time-limit", 1e-12);
    EXPECT_EQ(solve(), WAVELANE_NOT_CONVERGED);
    EXPECT_THAT(wavelane_last_error(), testing::HasSubstr("time limit"));
}

TEST(COperators, FieldsAreCheckedAndReported) {
    const CSolver solver = make_solver("cpu");
    std::vector<std::int32_t> fields(64, 5);
    fields.back() = 9;
    EXPECT_THAT(wavelane_solver_set_fields(solver.get(), 64, fields.data()), IsOk());
    EXPECT_THAT(Arrays<>(to_csr(flow_grid(8, 0)), 0).set_up(solver.get()), IsOk());
    const double* sizes = nullptr;
    std::int64_t count = 0;
    EXPECT_THAT(wavelane_solver_get_array(solver.get(), "fields", &count, &sizes), IsOk());
    EXPECT_EQ(Vector(sizes, sizes + count), (Vector{63, 1}));
    EXPECT_THAT(Arrays<>(to_csr(flow_grid(7, 0)), 0).set_up(solver.get()),
                IsRefusal("64 fields for 49 unknowns"));
}

TEST(COperators, ANullSpaceIsChecked) {
    const CSolver solver = make_solver("cpu");
    EXPECT_THAT(wavelane_solver_set_nullspace(solver.get(), 1, 64, Vector(64, 1).data()), IsOk());
    EXPECT_THAT(Arrays<>(to_csr(neumann_grid(8)), 0).set_up(solver.get()), IsOk());
    EXPECT_THAT(Arrays<>(to_csr(flow_grid(8, 0)), 0).set_up(solver.get()),
                IsRefusal("does not annihilate"));
}

}  // namespace
}  // namespace wavelane::test
