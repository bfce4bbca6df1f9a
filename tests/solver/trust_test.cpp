// Where inspection spares a solver its probe, the answer must be right all the same.

#include <numbers>
#include <random>

#include "solver/fixture.hpp"
#include "solver/trust.hpp"
#include "support/complex_systems.hpp"

namespace wavelane::test {
namespace {

using std::numbers::pi;

class TrustedSolvers : public SolverTest {
protected:
    static constexpr Index side = 40;

    /// Upwind finite volumes between two fixed walls. `flux(x, y, across)` goes from a cell to the
    /// next one along x or across.
    template <class Flux, class Conductance>
    static Rows transport(Flux flux, Conductance conductance) {
        Rows rows(side * side);
        for (Index i = 0; i < side * side; ++i) {
            const Index x = i % side;
            const Index y = i / side;
            for (const bool across : {false, true}) {
                if ((across ? y : x) + 1 < side) {
                    const Index j = i + (across ? side : 1);
                    const double forth = flux(x, y, across);
                    const auto [to, from] = forth > 0 ? std::pair(j, i) : std::pair(i, j);
                    connect(rows, i, j, conductance(x, y));
                    rows[to][from] -= std::fabs(forth);
                    rows[to][to] += std::fabs(forth);
                }
            }
            rows[i][i] += x % (side - 1) == 0 ? 2 : 0;
        }
        return rows;
    }

    /// Closed eddies, whose fluxes are differences of a stream function.
    static auto eddies(double speed, int along, int up) {
        const auto stream = [=](Index x, Index y) {
            return speed * side / pi / std::max(along, up) * std::sin(along * pi * x / side) *
                   std::sin(up * pi * y / side);
        };
        return [=](Index x, Index y, bool across) {
            return across ? stream(x, y + 1) - stream(x + 1, y + 1)
                          : stream(x + 1, y + 1) - stream(x + 1, y);
        };
    }

    static bool is_believed(const Rows& rows) {
        const CsrMatrix matrix = to_csr(rows);
        const solver::PreparedSystem system(context(), {solver::PlacedMatrix{matrix.view()}}, {},
                                            {});
        const solver::Spec spec{"fgmres", {{"amg", {{"classical"}, {"ilu"}}}}};
        return solver::trust_in(spec, system, false, false).most_gain > 0;
    }
};
WAVELANE_TEST_ON_EVERY_DEVICE(TrustedSolvers);

TEST_P(TrustedSolvers, AFlowIsBelievedOnlyIfNothingCanHideInIt) {
    const auto even = [](Index, Index) { return 1.0; };
    EXPECT_TRUE(is_believed(transport(eddies(30, 2, 1), even)));
    EXPECT_FALSE(is_believed(
        transport(eddies(30, 2, 1), [](Index x, Index) { return x % 20 == 10 ? 1e-7 : 1; })));
    // This wind blows out of the middle, which then hardly feels the walls.
    const auto spring = [](Index x, Index y, bool across) {
        return across ? 0.1 * x : (2 * x < side ? -3 : 3) - 0.01 * y;
    };
    EXPECT_FALSE(is_believed(transport(spring, even)));
}

TEST_P(TrustedSolvers, NoEddyHidesAnError) {
    for (unsigned seed = 0; seed < seeds(48); ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const double speed = std::pow(10.0, static_cast<double>(random() % 36) / 10 - 0.5);
        const auto along = static_cast<int>(1 + random() % 4);
        const auto up = static_cast<int>(1 + random() % 3);
        const double ring = seed % 3 == 0 ? std::min(1.0, 2e-3 * (1 + speed)) : 1;
        const CsrMatrix matrix = to_csr(transport(eddies(speed, along, up), [&](Index x, Index y) {
            return std::fabs(std::hypot(x - 20, y - 20) - 10) < 1 ? ring : 1;
        }));
        // The error of the guess is smooth and small beside a rough one, so its residual is not
        // seen.
        const Vector exact = random_vector(matrix.rows(), seed);
        const Vector rough = random_vector(matrix.rows(), seed + 100);
        Vector x = tabulate(matrix.rows(), [&](Index i) {
            return exact[i] + (seed % 4 < 2 ? rough[i] : 0) +
                   1e-4 * std::sin(pi * (i % side) / side);
        });
        const Coarsening coarsening =
            seed % 2 == 0 ? Coarsening::classical : Coarsening::aggregation;
        Solver solver(matrix.view(),
                      {.method = Method::gmres, .multigrid = {.coarsening = coarsening}}, device());
        const SolveReport report =
            solver.solve(multiply(matrix, exact), x, {.max_iterations = 200});
        expect_honest(exact, 0, report, x);
        EXPECT_TRUE(report.converged() || coarsening == Coarsening::aggregation);
    }
}

TEST_P(TrustedSolvers, AMassMatrixIsStillProbed) {
    // The last block is nearly singular, and b does not show it.
    Rows rows(200);
    for (Index i = 0; i < 200; i += 2) {
        rows[i][i] = rows[i + 1][i + 1] = 1;
        rows[i][i + 1] = rows[i + 1][i] = i < 198 ? 0.5 + 0.002 * i : 1 - 1e-9;
    }
    const CsrMatrix matrix = to_csr(rows);
    const Vector exact = random_vector(matrix.rows(), 1);
    const Solved solved =
        solve(matrix, multiply(matrix, exact), {Method::cg, Preconditioner::jacobi});
    expect_honest(exact, 1e-9, solved.report, solved.x);
}

TEST_P(TrustedSolvers, DampingBoundsTheGainOfWaves) {
    // The real part is singular, so the damping alone sets the smallest eigenvalue.
    constexpr Index points = 15;
    for (const double damping : {0.1, -0.01, 1e-3, 1e-6}) {
        SCOPED_TRACE(damping);
        ComplexGrid grid(points, ComplexKind::symmetric);
        for (Complex& value : grid.values) {
            value =
                value.real() > 0 ? Complex(4 * std::cos(2 * pi / (points + 1)), damping) : value;
        }
        ComplexVector x(grid.exact.size());
        const SolveReport report = Solver(grid.view(), {Method::cg}, device()).solve(grid.rhs(), x);
        EXPECT_TRUE(report.converged() || damping == 1e-6);
        EXPECT_TRUE(!report.converged() || grid.error_of(x) <= 100 * report.error_estimate);
    }
}

}  // namespace
}  // namespace wavelane::test
