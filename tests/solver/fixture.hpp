#pragma once

#include <gmock/gmock.h>

#include "support/devices.hpp"
#include "support/matrices.hpp"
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
    static Solved expect_solves(const CsrMatrix& matrix, const SolverOptions& options = {}) {
        return expect_solves(matrix, random_vector(matrix.rows(), 1), options);
    }
};

}  // namespace wavelane::test
