// Public matrices, and hierarchies and results recorded from MueLu.

#include <fstream>
#include <nlohmann/json.hpp>

#include "solver/fixture.hpp"
#include "support/reference_data.hpp"

namespace wavelane::test {
namespace {

namespace fs = std::filesystem;

class Reference : public SolverTest {
protected:
    void SetUp() override {
        if (!reference_matrices()) {
            GTEST_SKIP() << "WAVELANE_REFERENCE_DATA is not set";
        }
    }
    static fs::path data() { return reference_matrices().value_or("").parent_path(); }
    static CsrMatrix load(const std::string& name) {
        return load_problem(data() / "matrices" / name).matrix;
    }
    static Vector row_sums(const CsrMatrix& matrix) {
        return multiply(matrix, Vector(matrix.rows(), 1));
    }

    static Vector one_cycle(const CsrMatrix& matrix, const MultigridOptions& options,
                            const Vector& b) {
        Vector z(b.size());
        Solver(matrix.view(), {.multigrid = options}, device()).precondition(b, z);
        return z;
    }
};
WAVELANE_TEST_ON_EVERY_DEVICE(Reference);

TEST_P(Reference, EveryDefiniteMatrixSolves) {
    if (!executor().traits().runs_setup) {
        GTEST_SKIP() << "thousands of iterations take too long on this device";
    }
    int solved = 0;
    for (const fs::directory_entry& file : fs::directory_iterator(data() / "matrices/spd")) {
        SCOPED_TRACE(file.path().filename().string());
        const CsrMatrix matrix = load_problem(file.path()).matrix;
        if (matrix.rows() == matrix.column_count && file.path().stem() != "nos7") {
            expect_solves(matrix, row_sums(matrix));
            EXPECT_TRUE(expect_solves(matrix, row_sums(matrix), multigrid_cg).setup.symmetric);
            ++solved;
        }
    }
    EXPECT_GE(solved, 19);
}

TEST_P(Reference, AtTheEdgeOfDoubleTheVerdictIsTrue) {
    const CsrMatrix matrix = load("spd/nos7.mtx");
    for (const SolverOptions& options :
         {SolverOptions{}, multigrid_cg, SolverOptions{Method::direct}}) {
        const Solved solved = solve(matrix, row_sums(matrix), options);
        const double residual = relative_residual(matrix, row_sums(matrix), solved.x);
        EXPECT_EQ(solved.report.status,
                  solved.report.residual <= 1e-8 ? Status::converged : Status::stalled);
        EXPECT_GE(solved.report.residual, 0.99 * residual);
        EXPECT_LT(solved.report.residual, 1e-7);
    }
}

TEST_P(Reference, TheNeumannSquareSolvesOnlyForAConsistentB) {
    const CsrMatrix matrix = load("other/unit_square.mtx");
    expect_solves(matrix, multiply(matrix, random_vector(matrix.rows(), 1)));
    EXPECT_THAT(solve(matrix, Vector(matrix.rows(), 1)).report.diagnosis,
                HasSubstr("not consistent"));
}

TEST_P(Reference, ItsNearNullSpaceSpeedsTheBarUp) {
    const CsrMatrix matrix = load("spd/bar.mtx");
    SolverOptions options = multigrid_cg;
    options.multigrid.near_nullspace = read_vectors(data() / "matrices/spd/bar_nullspace.mtx");
    EXPECT_LT(expect_solves(matrix, options).report.iterations,
              0.7 * expect_solves(matrix, multigrid_cg).report.iterations);
}

TEST_P(Reference, MueLusCycleAndHistoryAreReproduced) {
    for (const char* name : {"lap2d_30", "lap2d_100"}) {
        const fs::path folder = data() / "muelu" / name;
        const auto recorded = nlohmann::json::parse(std::ifstream(folder / "reference.json"));
        const Problem problem = load_problem(folder);
        const Vector b = row_sums(problem.matrix);
        SolverOptions options{.multigrid = {.coarse_levels = problem.coarse_levels}};
        for (const auto& level : recorded["chebyshev"]) {
            options.multigrid.largest_eigenvalues.push_back(level["lambda_max"]);
        }
        for (const Restriction restriction : {Restriction::stored, Restriction::transposed}) {
            options.multigrid.restriction = restriction;
            EXPECT_LE(deviation(one_cycle(problem.matrix, options.multigrid, b),
                                read_vectors(folder / "vcycle_of_Aones.mtx").values),
                      1e-5);
            const Vector history = expect_solves(problem.matrix, b, options).report.history;
            const Vector expected = recorded["relative_residuals"];
            ASSERT_EQ(history.size(), expected.size());
            for (std::size_t k = 0; k < history.size(); ++k) {
                EXPECT_NEAR(history[k] / expected[k], 1, 1e-3) << name << ' ' << k;
            }
        }
    }
}

}  // namespace
}  // namespace wavelane::test
