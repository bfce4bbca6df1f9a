#include <algorithm>
#include <cmath>
#include <sstream>
#include <vector>

#include "mpi/launcher.hpp"

namespace wavelane::test {
namespace {

class SolveOnRanks : public OnRanks {
protected:
    [[nodiscard]] std::vector<double> numbers_in(const std::string& name) const {
        std::istringstream text(read(name));
        return {std::istream_iterator<double>(text), {}};
    }

    /// Runs `solve` alone and on several ranks, compares the solutions, and returns the latter's
    /// report.
    [[nodiscard]] nlohmann::json compare(int ranks, const std::string& arguments) const {
        const std::string command = "wavelane solve --device cpu --tol 1e-10 " + arguments;
        const nlohmann::json alone = report_of(command + " -o alone.txt");
        nlohmann::json shared = report_of(mpirun(ranks) + command + " -o shared.txt");
        for (const char* key : {"rows", "nonzeros", "symmetric", "rhs", "status"}) {
            EXPECT_EQ(shared.at(key), alone.at(key)) << key;
        }
        EXPECT_EQ(shared.at("ranks"), ranks);
        const std::vector<double> expected = numbers_in("alone.txt");
        const double scale =
            std::abs(std::ranges::max(expected, {}, [](double x) { return std::abs(x); }));
        EXPECT_THAT(numbers_in("shared.txt"),
                    testing::Pointwise(testing::DoubleNear(1e-6 * scale), expected));
        return shared;
    }
};

TEST_F(SolveOnRanks, AShuffledProblemComesBackInItsOwnOrder) {
    const nlohmann::json report =
        compare(4, "fem2d:100 --rhs random --repeat 2 --plot history.svg");
    EXPECT_EQ(report.at("levels").at(0).at("rows"), 10'000);
    EXPECT_EQ(report.at("levels").back().at("ranks"), 1);
    EXPECT_THAT(read("history.svg"), testing::HasSubstr("10,000 rows"));
}

TEST_F(SolveOnRanks, GeneratedFilesAreThoseOfOneProcessAndSolveAlike) {
    expect_success(
        "wavelane generate elasticity3d:7 -o alone.mtx --near-nullspace-output alone.npy");
    const nlohmann::json written = report_of(
        mpirun(4) + "wavelane generate elasticity3d:7 -o a.mtx --near-nullspace-output modes.npy");
    EXPECT_EQ(written.at("rows"), 3 * 7 * 8 * 8);
    EXPECT_TRUE(read("a.mtx") == read("alone.mtx"));
    EXPECT_TRUE(read("modes.npy") == read("alone.npy"));

    // Three ranks cannot share the nodes evenly, but could the rows.
    std::ostringstream nodes;
    for (int node = 0; node < 7 * 8 * 8; ++node) {
        nodes << node % 8 << ' ' << node / 8 % 8 << ' ' << node / 64 << '\n';
    }
    write("nodes.txt", nodes.str());
    EXPECT_EQ(compare(3, "a.mtx --rhs modes.npy --x0 modes.npy --coordinates nodes.txt")
                  .at("columns")
                  .size(),
              6);
    EXPECT_EQ(
        compare(3, "a.mtx --rhs row-sums --near-nullspace modes.npy --precond amg").at("solver"),
        "cg");
}

TEST_F(SolveOnRanks, StandardInputMayHaveFewerRowsThanThereAreRanks) {
    write("a.mtx", small_matrix);
    write("b.txt", "0 0 4\n");
    const Finished finished =
        run("gzip <a.mtx | " + mpirun(4) + "wavelane solve - --rhs b.txt -o x.txt --profile");
    EXPECT_EQ(finished.exit_code, 0) << finished.err;
    EXPECT_THAT(finished.out, testing::StartsWith("Matrix     standard input: 3 rows, 7 nonzeros"));
    EXPECT_EQ(finished.out.find("Result"), finished.out.rfind("Result"));
    EXPECT_THAT(numbers_in("x.txt"),
                testing::Pointwise(testing::DoubleNear(1e-7), {1.0, 2.0, 3.0}));
}

TEST_F(SolveOnRanks, AnUnfinishedSolveIsReportedOnceAndStillWritten) {
    const Finished finished =
        run(mpirun(2) + "wavelane solve laplace2d:100 --max-iters 2 -o x.txt");
    EXPECT_EQ(finished.exit_code, 1);
    EXPECT_THAT(finished.out, testing::HasSubstr("memory  ranks"));
    EXPECT_THAT(finished.err, testing::HasSubstr("not converged"));
    EXPECT_EQ(finished.err.find("not converged"), finished.err.rfind("not converged"));
    EXPECT_EQ(numbers_in("x.txt").size(), 10'000);
}

TEST_F(SolveOnRanks, AFaultInTheLastRanksShareGetsOneMessage) {
    write("a.mtx", small_matrix.substr(0, small_matrix.size() - 2) + "two\n");
    expect_one_refusal(mpirun(3) + "wavelane solve a.mtx -o x.txt", 2,
                       "line 7: 'two' is not a number");
}

TEST_F(SolveOnRanks, AFailureInMidWriteLeavesNoFile) {
    // The limit leaves room for the files that MPI shares its memory through.
    expect_one_refusal(
        mpirun(3) + "sh -c 'ulimit -f 20000; exec wavelane generate groundwater:45 -o a.mtx'", 3,
        "a.mtx: cannot write it");
}

}  // namespace
}  // namespace wavelane::test
