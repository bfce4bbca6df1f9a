#include "direct/multifrontal.hpp"

#include <thread>

#include "direct/forecast.hpp"
#include "direct/mumps.hpp"
#include "solver/fixture.hpp"

namespace wavelane::test {
namespace {

constexpr auto kept = direct::VanishingPivots::kept;

class Multifrontal : public SolverTest {
protected:
    static void expect_inverse(linalg::Operator& inverse, const Rows& rows) {
        const Vector x = random_vector(std::ssize(rows), 1);
        const device::Buffer<double> b(executor(), multiply(to_csr(rows), x));
        const device::Buffer<double> out(executor(), b.size());
        inverse.apply(b.data(), out.data());
        EXPECT_LE(deviation(device::to_host(executor(), out.data(), out.size()), x), 1e-9);
    }

    /// The real form of the matrix, with an imaginary part on its diagonal.
    static Rows real_form(const Rows& rows) {
        Rows form(2 * rows.size());
        for (Index i = 0; i < std::ssize(form); ++i) {
            for (const auto& [j, value] : rows[i / 2]) {
                form[i][2 * j + i % 2] = value;
            }
            form[i][i ^ 1] = i % 2 == 0 ? -0.3 : 0.3;
        }
        return form;
    }
};
WAVELANE_TEST_ON_EVERY_DEVICE(Multifrontal);

TEST_P(Multifrontal, InvertsEachKindOfMatrixAndItsTranspose) {
    struct Case {
        Rows rows;
        bool symmetric;
        bool complex;
    };
    for (const auto& [rows, symmetric, complex] :
         {Case{flow_grid(20, 0), true, false}, Case{flow_grid(20, 9), false, false},
          Case{shifted(flow_grid(20, 0), -1.1), true, false}, Case{saddle_point(20), true, false},
          Case{shifted(flow_grid(20, 0), -0.15), true, false},
          Case{real_form(flow_grid(20, 0)), true, true},
          Case{real_form(flow_grid(20, 9)), false, true}}) {
        const CsrMatrix matrix = to_csr(rows);
        const direct::ScalarMatrix numbers(matrix.view());
        EXPECT_EQ(numbers.is_symmetric(), symmetric);
        EXPECT_EQ(numbers.is_complex(), complex);
        for (const auto& analysis : {direct::analyse_with_mumps(numbers, 1, 2),
                                     direct::analyse_multifrontal(numbers, 2)}) {
            const auto inverse = analysis->invert(context(), matrix.view(), 1, kept);
            expect_inverse(*inverse, rows);
            expect_inverse(*inverse->transposed(), transposed(rows));
        }
    }
}

TEST_P(Multifrontal, ValuesThatNeedPivotingArePassedOn) {
    for (const double diagonal : {0.0, 1e-14, 1e-10}) {
        SCOPED_TRACE(diagonal);
        Rows rows = flow_grid(20, 0);
        const auto analysis =
            direct::analyse_multifrontal(direct::ScalarMatrix(to_csr(rows).view()), 1);
        expect_inverse(*analysis->invert(context(), to_csr(rows).view(), 1, kept), rows);
        for (Index i = 0; i < std::ssize(rows); ++i) {
            for (auto& [j, value] : rows[i]) {
                value = i == j ? diagonal : (j == (i ^ 1) ? 5 : std::sin(i + 2 * j));
            }
        }
        for (int again = 0; again < 2; ++again) {
            expect_inverse(*analysis->invert(context(), to_csr(rows).view(), 1, kept), rows);
        }
    }
}

TEST_P(Multifrontal, InvertsAFlowWithItsPressuresOnCells) {
    // Any group of cells whose outer faces come later leaves its mean pressure free.
    constexpr Index side = 24;
    Rows rows(side * side);
    const auto add_face = [&](Index from, Index to) {
        const auto face = static_cast<Index>(rows.size());
        rows.push_back({{from, 1}, {face, 2 + std::sin(face)}});
        rows[from][face] = 1;
        if (to < side * side) {
            rows[face][to] = rows[to][face] = -1;
        }
    };
    for (Index cell = 0; cell < side * side; ++cell) {
        add_face(cell, cell + side);
        if (cell % side > 0) {
            add_face(cell, cell - 1);
        }
    }
    const CsrMatrix matrix = to_csr(rows);
    expect_inverse(*direct::analyse_multifrontal(direct::ScalarMatrix(matrix.view()), 1)
                        ->invert(context(), matrix.view(), 1, kept),
                   rows);
}

TEST_P(Multifrontal, NewValuesMayLoseAndRegainTheirSymmetry) {
    CsrMatrix matrix = to_csr(flow_grid(90, 0));
    Solver solver(matrix.view(), {Method::direct}, device());
    for (const double wind : {0.0, 1e-6, 4.0, 0.0}) {
        const Rows rows = flow_grid(90, wind);
        std::ranges::copy(to_csr(rows).values, matrix.values.begin());
        solver.update_values(matrix.values);
        EXPECT_EQ(expect_finds(solver, rows).iterations, 1) << wind;
    }
}

TEST_P(Multifrontal, ASingularMatrixIsSolvedOrNamed) {
    Rows rows = flow_grid(90, 2);
    rows[41] = rows[40];
    const CsrMatrix matrix = to_csr(rows);
    Vector b = multiply(matrix, random_vector(matrix.rows(), 1));
    const Solved consistent = solve(matrix, b, {Method::direct});
    EXPECT_TRUE(!consistent.report.converged() ||
                relative_residual(matrix, b, consistent.x) <= 1e-8);
    EXPECT_THAT(consistent.report.note + consistent.report.diagnosis, HasSubstr("singular"));
    b[41] += 1;
    EXPECT_THAT(solve(matrix, b, {Method::direct}).report.diagnosis, HasSubstr("singular"));
}

TEST_P(Multifrontal, RowsOfStoredZerosAreSingularAtOnce) {
    // Factoring this would need a dense front of 45,000 rows.
    CsrMatrix matrix = load_problem("laplace2d:300").matrix;
    std::fill(matrix.values.begin() + matrix.row_offsets[45'000], matrix.values.end(), 0);
    const direct::ScalarMatrix numbers(matrix.view());
    for (const auto& analysis :
         {direct::analyse_with_mumps(numbers, 1, 1), direct::analyse_multifrontal(numbers, 1)}) {
        EXPECT_EQ(analysis->invert(context(), matrix.view(), 1, kept), nullptr);
    }
}

TEST(MultifrontalOrder, DissectionBeatsMinimumDegreeOnACubeAndTheForecastIsNear) {
    const CsrMatrix cube = load_problem("brick3d:34").matrix;
    const direct::ScalarMatrix numbers(cube.view());
    const auto ours = direct::analyse_multifrontal(numbers, 1);
    const auto mumps = direct::analyse_with_mumps(numbers, 1, 1);
    for (direct::Analysis* analysis : {ours.get(), mumps.get()}) {
        const double by_degree = analysis->cost().flops;
        analysis->improve(HUGE_VAL);
        EXPECT_LT(analysis->cost().flops, 0.7 * by_degree);
    }
    const double ratio = direct::forecast(cube.view(), true).seconds / ours->cost().seconds;
    EXPECT_GT(ratio, 1.0 / 3);
    EXPECT_LT(ratio, 3);
}

TEST(MultifrontalThreads, SolversOnSeveralThreadsRepeatTheirBits) {
    const CsrMatrix matrix = to_csr(flow_grid(90, 3));
    const Vector b = random_vector(matrix.rows(), 1);
    std::vector<Vector> answers(3, Vector(b.size()));
    std::vector<std::jthread> threads;
    threads.reserve(answers.size());
    for (Vector& x : answers) {
        threads.emplace_back(
            [&] { Solver(matrix.view(), {Method::direct}, Device::open("cpu")).solve(b, x); });
    }
    threads.clear();
    EXPECT_LE(relative_residual(matrix, b, answers[0]), 1e-12);
    EXPECT_EQ(answers[0], answers[1]);
    EXPECT_EQ(answers[0], answers[2]);
}

}  // namespace
}  // namespace wavelane::test
