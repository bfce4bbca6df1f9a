#pragma once

#include <gmock/gmock.h>

#include "support/devices.hpp"
#include "support/model_problems.hpp"
#include "wavelane/wavelane.hpp"

namespace wavelane::test {

using testing::HasSubstr;

inline const SolverOptions multigrid_cg{.method = Method::cg,
                                        .preconditioner = Preconditioner::amg};

struct Solved {
    SetupReport setup;
    SolveReport report;
    Vector x;
};

class SolverTest : public OnEveryDevice {
protected:
    static Solved solve(const CsrMatrix& matrix, const Vector& b,
                        const SolverOptions& options = {}) {
        Solver solver(matrix.view(), options, device());
        Solved solved{.x = Vector(b.size())};
        solved.report = solver.solve(b, solved.x);
        solved.setup = solver.setup();
        return solved;
    }

    /// Solves, and checks the answer and the reported residual independently.
    static Solved expect_solves(const CsrMatrix& matrix, const Vector& b,
                                const SolverOptions& options = {}) {
        Solved solved = solve(matrix, b, options);
        const double residual = relative_residual(matrix, b, solved.x);
        EXPECT_EQ(solved.report.status, Status::converged) << solved.report.diagnosis;
        EXPECT_LE(residual, options.tolerance);
        EXPECT_NEAR(solved.report.residual, residual, 0.5 * options.tolerance);
        EXPECT_EQ(solved.report.history.size(), solved.report.iterations + 1);
        return solved;
    }
    /// Solves for the b of a known x, and checks the error and its estimate.
    static SolveReport expect_finds(Solver& solver, const Rows& rows,
                                    const SolveOptions& options = {}) {
        const Vector exact = random_vector(std::ssize(rows), 2);
        Vector x(rows.size());
        SolveReport report = solver.solve(multiply(to_csr(rows), exact), x, options);
        EXPECT_TRUE(report.converged()) << report.diagnosis;
        EXPECT_LE(deviation(x, exact), std::min(1e-5, 100 * report.error_estimate + 1e-12));
        return report;
    }
    static Solved expect_finds(const Rows& rows, const SolverOptions& options) {
        const CsrMatrix matrix = to_csr(rows);
        Solver solver(matrix.view(), options, device());
        const SolveReport report = expect_finds(solver, rows);
        return {solver.setup(), report};
    }
    /// Emulated devices are slow, and share the host's code with the others.
    static unsigned seeds(unsigned count) {
        return executor().traits().runs_setup ? count : count / 12;
    }

    /// No wrong answer is called converged, and no estimate is far too low.
    static void expect_honest(const Vector& exact, double uncertainty, const SolveReport& report,
                              const Vector& x) {
        const double error = deviation(x, exact) - 100 * uncertainty;
        EXPECT_TRUE(!report.converged() || error <= 1e-5) << "error " << error;
        EXPECT_TRUE(report.error_estimate == 1 || error <= 100 * report.error_estimate)
            << "error " << error << ", estimate " << report.error_estimate;
    }
    /// Returns how many of the seeded awkward systems converge.
    static unsigned expect_honest_on_awkward(unsigned count, SolverOptions options) {
        options.max_iterations = 500;
        unsigned converged = 0;
        for (unsigned seed = 1; seed <= seeds(count); ++seed) {
            SCOPED_TRACE(seed);
            const AwkwardSystem system(2000 + seed);
            const Solved solved = solve(system.matrix(), system.rhs(), options);
            expect_honest(system.exact, system.uncertainty, solved.report, solved.x);
            converged += solved.report.converged() ? 1 : 0;
        }
        return converged;
    }

    static Solved expect_solves(const CsrMatrix& matrix, const SolverOptions& options = {}) {
        return expect_solves(matrix, random_vector(matrix.rows(), 1), options);
    }
};

}  // namespace wavelane::test
