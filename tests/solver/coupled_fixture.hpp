#pragma once

#include "solver/fixture.hpp"
#include "support/coupled_systems.hpp"

namespace wavelane::test {

class CoupledTest : public SolverTest {
protected:
    /// Solves for the b of a known x, and checks each field of the answer.
    static Solved expect_fields_right(const CoupledSystem& system, const SolverOptions& options,
                                      double growth = 1) {
        const Vector exact = system.solution(growth);
        const Rows multiplied = options.transpose ? transposed(system.rows) : system.rows;
        Solved solved = solve(to_csr(system.rows), multiply(to_csr(multiplied), exact), options);
        EXPECT_TRUE(solved.report.converged()) << solved.report.diagnosis;
        EXPECT_LE(system.error(solved.x, exact),
                  std::min(1e-5, 100 * solved.report.error_estimate + 1e-9))
            << solved.setup.specification;
        return solved;
    }

    /// The same by a solver whose line has that part, with no fallback and in few iterations.
    static Solved expect_quick(const CoupledSystem& system, const SolverOptions& options,
                               const std::string& part, int most_iterations, double growth = 1) {
        Solved solved = expect_fields_right(system, options, growth);
        EXPECT_THAT(solved.setup.specification, HasSubstr(part));
        EXPECT_THAT(solved.report.fallbacks, testing::IsEmpty());
        EXPECT_LE(solved.report.iterations, most_iterations) << solved.setup.specification;
        return solved;
    }
};

inline const SolverOptions with_schur{.preconditioner = Preconditioner::schur};

}  // namespace wavelane::test
