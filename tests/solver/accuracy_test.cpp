// A solve that says it converged must be right.

#include <numbers>

#include "krylov/method_table.hpp"
#include "linalg/operand.hpp"
#include "solver/fixture.hpp"
#include "support/awkward_systems.hpp"

namespace wavelane::test {
namespace {

constexpr double right = 1e-5;

class Accuracy : public SolverTest {
protected:
    static Box uniform_box(double conductance, double penalty) {
        Box box({12, 6, 6});
        box.conduct([&](Index, Index) { return conductance; });
        box.hold_ends(penalty);
        return box;
    }
    /// The solution of that box.
    static Vector ramp() {
        return tabulate(12 * 36,
                        [](Index cell) { return 300 - 20 * std::floor(cell / 36.0) / 11; });
    }
};
WAVELANE_TEST_ON_EVERY_DEVICE(Accuracy);

TEST_P(Accuracy, WhatLuSolvesIsSolvedRightlyWithTheDefaults) {
    unsigned solvable = 0;
    for (unsigned seed = 1; seed <= seeds(240); ++seed) {
        SCOPED_TRACE(seed);
        const AwkwardSystem system(seed);
        const Solved solved = solve(system.matrix(), system.rhs());
        expect_honest(system.exact, system.uncertainty, solved.report, solved.x);
        if (system.error_of_plain_lu <= 1e-6) {
            ++solvable;
            EXPECT_TRUE(solved.report.converged()) << solved.report.diagnosis;
        }
    }
    EXPECT_GE(solvable, seeds(180));
}

TEST_P(Accuracy, AGradedInclusionKeepsFloatAndItsAnswer) {
    for (unsigned seed = 1; seed <= seeds(12); ++seed) {
        SCOPED_TRACE(seed);
        // The conductance rises a thousandfold from cell to cell, to a peak that floats.
        Box box({21, 13, 13});
        const auto power = [&](Index cell) {
            const Index away = std::max(
                {std::abs(cell / 169 - 10), std::abs(cell / 13 % 13 - 6), std::abs(cell % 13 - 6)});
            return std::clamp(5 - away, 0, 3) * (2.5 + 0.05 * seed);
        };
        box.conduct([&](Index i, Index j) { return std::pow(10, std::min(power(i), power(j))); });
        box.hold_ends(1);
        const CsrMatrix matrix = to_csr(box.rows);
        const Vector b = seed % 2 == 0 ? box.b : random_vector(box.size(), seed);
        const Solved solved = solve(matrix, b, multigrid_cg);
        const Solved factored = solve(matrix, b, {Method::direct});
        EXPECT_TRUE(solved.report.converged()) << solved.report.diagnosis;
        EXPECT_EQ(solved.setup.precision, Precision::mixed);
        EXPECT_LE(deviation(solved.x, factored.x), right);
    }
}

TEST_P(Accuracy, NoMethodAndNoGuessPassesAWrongAnswer) {
    const std::array<SolverOptions, 6> choices{{{},
                                                multigrid_cg,
                                                {Method::cg, Preconditioner::jacobi},
                                                {Method::gmres, Preconditioner::amg},
                                                {Method::gmres, Preconditioner::jacobi},
                                                {Method::direct}}};
    unsigned converged = 0;
    for (unsigned seed = 1; seed <= seeds(144); ++seed) {
        SCOPED_TRACE(seed);
        const AwkwardSystem system(1000 + seed);
        const CsrMatrix matrix = system.matrix();
        SolverOptions options = choices[seed % choices.size()];
        options.max_iterations = 500;
        // The guess is off by a thousandth in the middle, where a weak coupling may hide it.
        Vector x = system.exact;
        for (Index i = matrix.rows() / 4; i < 3 * matrix.rows() / 4; ++i) {
            x[i] *= 1.001;
        }
        const SolveReport report = Solver(matrix.view(), options, device()).solve(system.rhs(), x);
        expect_honest(system.exact, system.uncertainty, report, x);
        converged += report.converged() ? 1 : 0;
    }
    EXPECT_GE(converged, seeds(96));
}

TEST_P(Accuracy, KrylovMethodsMeetTheSmallestEigenvalue) {
    // Those of the second difference are known.
    constexpr Index size = 24;
    Rows rows(size);
    for (Index i = 1; i < size; ++i) {
        connect(rows, i - 1, i, 1);
    }
    rows.front()[0] = rows.back()[size - 1] = 2;
    const CsrMatrix matrix = to_csr(rows);
    const linalg::Context context{executor(), {}};
    const auto csr = linalg::DeviceCsr::upload(executor().builder(), matrix.view());
    const linalg::IndexMap map(size);
    linalg::Operand operand(context, {csr.view(), map}, {});
    const auto product = operand.product();
    linalg::Identity identity(context, size);
    const Vector r = random_vector(size, 1);
    const double expected = 2 - 2 * std::cos(std::numbers::pi / (size + 1));
    for (const krylov::MethodEntry& entry : krylov::method_table()) {
        if (entry.method == Method::direct || entry.method == Method::bicgstab ||
            entry.name == "cocg") {
            continue;
        }
        SCOPED_TRACE(entry.name);
        const auto method = entry.make(*product, identity);
        executor().copy(method->residual(), r.data(), size);
        const krylov::PassResult pass =
            method->run({std::sqrt(dot(r, r)), 1e-9, size, [](double) { return true; }});
        EXPECT_NEAR(method->smallest_eigenvalue(pass), expected, 0.02 * expected);
    }
}

TEST_P(Accuracy, EachOfSeveralRightHandSidesIsJudged) {
    const Box box = uniform_box(1e-9, 0);
    const CsrMatrix matrix = to_csr(box.rows);
    Vectors b{box.size(), 3, {}};
    for (const double factor : {1.0, -1e-20, 3.0}) {
        for (const double value : box.b) {
            b.values.push_back(factor * value);
        }
    }
    Vectors x{box.size(), 3, Vector(b.values.size())};
    const auto reports = Solver(matrix.view(), multigrid_cg, device()).solve(b, x);
    for (Index k = 0; k < 3; ++k) {
        const double factor = b.column(k)[0] / 300;
        const double error = deviation(
            tabulate(box.size(), [&](Index i) { return x.column(k)[i] / factor; }), ramp());
        EXPECT_TRUE(reports[k].converged());
        EXPECT_LE(error, std::min(right, 100 * reports[k].error_estimate));
    }
}

TEST_P(Accuracy, WarmStartedStepsWithPenaltyRowsFollowElimination) {
    Box box({8, 5, 5});
    box.conduct([](Index, Index) { return 1.0; });
    constexpr double capacity = 2;
    for (Index cell = 0; cell < box.size(); ++cell) {
        box.rows[cell][cell] += capacity;
    }
    box.hold_ends(1e30);
    const CsrMatrix matrix = to_csr(box.rows);
    const auto rhs_after = [&](const Vector& field) {
        return tabulate(box.size(), [&](Index i) { return box.b[i] + capacity * field[i]; });
    };
    Solver solver(matrix.view(), {}, device());
    Vector x(box.size(), 20);
    Vector expected = x;
    const DenseLu<double> factors(box.rows);
    for (int step = 0; step < 50; ++step) {
        EXPECT_TRUE(solver.solve(rhs_after(x), x).converged());
        expected = factors.solve(rhs_after(expected));
        ASSERT_LE(deviation(x, expected), right) << step;
    }
}

TEST_P(Accuracy, AFaultThatSealsBetweenTwoSolvesIsSeen) {
    const auto with_faults = [](double first, double second) {
        Box box({14, 6, 6});
        box.conduct([&](Index i, Index j) {
            const Index from = box.layer(i) == box.layer(j) ? 0 : box.layer(i);
            return from == 3 ? first : from == 9 ? second : 1;
        });
        box.hold_ends(0);
        return box;
    };
    CsrMatrix matrix = to_csr(with_faults(1, 1).rows);
    Solver solver(matrix.view(), multigrid_cg, device());
    Vector x(matrix.rows());
    for (const auto& [first, second] :
         {std::pair{1.0, 1.0}, {0.9, 1.0}, {1e-9, 1e-9}, {1e-9, 1.1e-9}, {1e-11, 1e-9}}) {
        const Box box = with_faults(first, second);
        std::ranges::copy(to_csr(box.rows).values, matrix.values.begin());
        solver.update_values(matrix.values);
        EXPECT_TRUE(solver.solve(box.b, x).converged()) << first;
        EXPECT_LE(deviation(x, refined_lu(box.rows, box.b)), right) << first;
    }
}

TEST_P(Accuracy, AChangeOfUnitsAtAFaultIsNotTakenForSymmetry) {
    Box box({10, 3, 4});
    const auto side = [&box](Index cell) { return (box.layer(cell) + 1) / 4; };
    box.conduct([&](Index i, Index j) { return side(i) == side(j) ? 1 : 1e-9; });
    box.hold_ends(1);
    box.scale(tabulate(box.size(), [&](Index i) { return std::pow(1e-3, side(i)); }),
              Vector(box.size(), 1));
    const Solved solved = solve(to_csr(box.rows), box.b, multigrid_cg);
    EXPECT_THAT(solved.setup.reason, HasSubstr("the rows were scaled"));
    EXPECT_TRUE(solved.report.converged()) << solved.report.diagnosis;
    EXPECT_LE(deviation(solved.x, refined_lu(box.rows, box.b)), right);
}

TEST_P(Accuracy, AnUnknownInAUnitOfItsOwnIsNotMissed) {
    for (unsigned seed = 0; seed < seeds(24); ++seed) {
        SCOPED_TRACE(seed);
        Box box({20, 20, 1});
        box.conduct([](Index, Index) { return 1.0; });
        Vector units(box.size(), std::pow(10.0, 6 + seed % 6));
        for (Index cell = 0; cell < box.size(); ++cell) {
            box.rows[cell][cell] += seed % 2 == 0 ? 2 : 20;
            units[cell] = box.layer(cell) % (box.layers() - 1) == 0 ? 1 : units[cell];
        }
        box.hold_ends(std::pow(10.0, 9 + seed % 7));
        units[20 * (2 + seed % 3) + 7] = 1;
        box.scale(Vector(box.size(), 1), units);
        const Vector exact = refined_lu(box.rows, box.b);
        for (const auto preconditioner : {Preconditioner::automatic, Preconditioner::jacobi}) {
            const Solved solved =
                solve(to_csr(box.rows), box.b, {Method::gmres, preconditioner, 1e-8, 300});
            SCOPED_TRACE(solved.setup.specification + ": " + solved.setup.reason);
            expect_honest(exact, 0, solved.report, solved.x);
        }
    }
}

TEST_P(Accuracy, RoundingInTheResidualIsNoAlarm) {
    const Box box = uniform_box(1.1e11, 0);
    for (const Method method : {Method::automatic, Method::direct}) {
        const Solved solved = solve(to_csr(box.rows), box.b, {.method = method});
        EXPECT_TRUE(solved.report.converged()) << solved.report.diagnosis;
        EXPECT_GT(solved.report.residual, 1e-8);
        EXPECT_LE(solved.report.error_estimate, 1e-8);
        EXPECT_THAT(solved.report.note, HasSubstr("rounding"));
        EXPECT_LE(deviation(solved.x, ramp()), 1e-8);
    }
}

TEST_P(Accuracy, ConstraintsBesideAStiffMaterialAreSolved) {
    Box box = uniform_box(1e10, 1e10);
    for (Index cell = 40; cell < 380; cell += 7) {
        const Index constraint = box.size();
        box.rows.push_back({{cell, 1}, {cell + 3, -0.7}});
        box.rows[cell][constraint] = 1;
        box.rows[cell + 3][constraint] = -0.7;
        box.b.push_back(cell);
    }
    const Solved solved = solve(to_csr(box.rows), box.b);
    EXPECT_TRUE(solved.report.converged()) << solved.report.diagnosis;
    EXPECT_LE(deviation(solved.x, refined_lu(box.rows, box.b)), right);
}

TEST_P(Accuracy, AMatrixTooIllConditionedForDoubleIsNotCalledSolved) {
    constexpr Index size = 16;
    Rows hilbert(size);
    for (Index k = 0; k < size * size; ++k) {
        const Index row = k / size;
        hilbert[row][k % size] = 1.0 / (1 + row + k % size);
    }
    const CsrMatrix matrix = to_csr(hilbert);
    const Solved solved = solve(matrix, multiply(matrix, Vector(size, 1)), {.max_iterations = 200});
    EXPECT_FALSE(solved.report.converged());
    EXPECT_GT(solved.report.error_estimate, right);
}

TEST_P(Accuracy, AConsistentSingularSystemIsSolvedAndCalledSingular) {
    // Alternating signs hide the null vector from the search for floating parts.
    Rows rows = neumann_grid(15);
    for (Index i = 0; i < std::ssize(rows); ++i) {
        for (auto& [column, value] : rows[i]) {
            value *= (i % 3 == 0) == (column % 3 == 0) ? 1 : -1;
        }
    }
    const CsrMatrix matrix = to_csr(rows);
    const Vector b = multiply(matrix, random_vector(matrix.rows(), 3));
    for (const Method method : {Method::automatic, Method::cg, Method::direct}) {
        EXPECT_THAT(expect_solves(matrix, b, {.method = method}).report.note,
                    HasSubstr("one of many"));
    }
}

}  // namespace
}  // namespace wavelane::test
