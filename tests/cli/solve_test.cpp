#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "cli/program.hpp"
#include "support/reference_data.hpp"
#include "wavelane/problem.hpp"

namespace wavelane::test {
namespace {

using testing::ContainsRegex;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

/// ‖A·1 − Ax‖₂ / ‖A·1‖₂, from the files alone.
double row_sums_residual(const std::string& source, const std::string& solution_file) {
    const CsrMatrix a = load_problem(source).matrix;
    const std::vector<double> x = read_vectors(solution_file, a.rows()).values;
    double residual = 0;
    double scale = 0;
    for (Index row = 0; row < a.rows(); ++row) {
        double b = 0;
        double product = 0;
        for (Offset k = a.row_offsets[row]; k < a.row_offsets[row + 1]; ++k) {
            b += a.values[k];
            product += a.values[k] * x[a.columns[k]];
        }
        residual = std::hypot(residual, b - product);
        scale = std::hypot(scale, b);
    }
    return residual / scale;
}

class Solve : public Program {
protected:
    void SetUp() override { write("a.mtx", small_matrix); }

    void expect_vectors(const std::string& file, const std::vector<double>& expected) const {
        EXPECT_THAT(read_vectors(path(file)).values, Pointwise(DoubleNear(1e-7), expected));
    }
};

const std::string multigrid_solve = "wavelane solve laplace2d:80 --solver cg --precond amg";

TEST_F(Solve, JsonHasTheDocumentedKeys) {
    const auto report = report_of(multigrid_solve + " --rhs row-sums --repeat 2 -o x.npy");

    EXPECT_TRUE(report.at("version").is_string());
    EXPECT_EQ(report.at("device"), "cpu");
    EXPECT_EQ(report.at("status"), "converged");
    EXPECT_EQ(report.at("solver"), "cg");
    EXPECT_EQ(report.at("preconditioner"), "amg");
    EXPECT_EQ(report.at("rows"), 6400);
    EXPECT_EQ(report.at("nonzeros"), 5 * 6400 - 4 * 80);
    EXPECT_NEAR(report.at("residual"), row_sums_residual("laplace2d:80", path("x.npy")), 1e-14);
    EXPECT_LE(report.at("residual"), 1e-8);
    EXPECT_LE(report.at("error_estimate"), 1e-6);
    EXPECT_GT(report.at("error_estimate"), 1e-12);
    EXPECT_EQ(report.at("history").size(), report.at("iterations").get<std::size_t>() + 1);
    EXPECT_DOUBLE_EQ(report.at("history").at(0), 1);
    EXPECT_EQ(report.at("levels").at(0).at("nonzeros"), report.at("nonzeros"));
    EXPECT_LT(report.at("levels").at(1).at("rows"), 6400);
    for (const char* phase : {"startup", "read", "upload", "setup", "solve"}) {
        EXPECT_TRUE(report.at("seconds").at(phase).is_number()) << phase;
    }
}

TEST_F(Solve, TheReportHasEveryPartAndNoProgressOffATerminal) {
    const Finished finished = run(multigrid_solve);

    EXPECT_EQ(finished.exit_code, 0);
    EXPECT_EQ(finished.err, "");
    for (const char* line :
         {"Matrix +laplace2d:80: 6,400 rows, 31,680 nonzeros, symmetric", "Device +cpu",
          "Method +cg with amg", "Why +[^ \n]", "operator complexity 1\\.[0-9]+, grid complexity",
          " 0 +6,400 +31,680 +5.0 +[0-9.]+ [kM]B",
          "Result +converged, [0-9]+ iterations, true residual",
          "Time +read .* set-up .* solve "}) {
        EXPECT_THAT(finished.out, ContainsRegex(line));
    }
}

TEST_F(Solve, ProfileListsTheKernelsInBothForms) {
    const auto kernel = report_of(multigrid_solve + " --profile").at("profile").at(0);
    EXPECT_GT(kernel.at("calls"), 0);
    EXPECT_THAT(run(multigrid_solve + " --profile").out,
                ContainsRegex("GFLOP/s\n.*" + kernel.at("name").get<std::string>()));
    EXPECT_FALSE(report_of(multigrid_solve).contains("profile"));
}

TEST_F(Solve, MultigridFlagsTakeEffect) {
    const auto plain = report_of(multigrid_solve + " --degree 1");
    EXPECT_LT(report_of(multigrid_solve + " --degree 4")["iterations"], plain["iterations"]);
    EXPECT_LT(report_of(multigrid_solve + " --degree 1 --tol 1e-3")["iterations"],
              plain["iterations"]);
    EXPECT_NE(report_of(multigrid_solve + " --degree 3 --smoother jacobi")["history"],
              report_of(multigrid_solve + " --degree 3")["history"]);
    EXPECT_EQ(report_of(multigrid_solve + " --levels 2")["levels"].size(), 2);
    EXPECT_EQ(plain["precision"], "mixed");
    EXPECT_EQ(report_of(multigrid_solve + " --precision double")["precision"], "double");
}

TEST_F(Solve, WritesEveryFormat) {
    for (const std::string file : {"x.mtx", "x.npy", "x.txt"}) {
        expect_success("wavelane solve a.mtx -o " + file);
        expect_vectors(file, {1.5, 2, 1.5});
    }
    EXPECT_THAT(files(), ElementsAre("a.mtx", "x.mtx", "x.npy", "x.txt"));
}

TEST_F(Solve, ReadsStandardInput) {
    expect_success("gzip <a.mtx | wavelane solve - -o piped-matrix.txt");
    expect_success("printf '0\\n0\\n4\\n' | wavelane solve a.mtx --rhs - -o piped-rhs.txt");
    expect_vectors("piped-matrix.txt", {1.5, 2, 1.5});
    expect_vectors("piped-rhs.txt", {1, 2, 3});
}

TEST_F(Solve, SolvesEveryColumnOfTheRightHandSide) {
    write("b.txt", "0 1\n0 1\n4 1\n");
    EXPECT_EQ(report_of("wavelane solve a.mtx --rhs b.txt -o x.npy")["columns"].size(), 2);
    expect_vectors("x.npy", {1, 2, 3, 1.5, 2, 1.5});
}

TEST_F(Solve, TheWorstColumnSpeaksForAll) {
    write("b.txt", "0 0 0\n0 0 0\n0 4 0\n");

    const Finished finished =
        run("wavelane solve a.mtx --rhs b.txt --solver cg --precond none --max-iters 1 --json");

    const auto report = finished.json();
    EXPECT_EQ(finished.exit_code, 1);
    EXPECT_EQ(report["status"], "max-iterations");
    EXPECT_EQ(report["residual"], report["columns"][1]["residual"]);
    EXPECT_EQ(report["columns"][0]["status"], "converged");
    EXPECT_EQ(report["columns"][2]["status"], "converged");
}

TEST_F(Solve, AnUnfinishedSolveIsWrittenAndCanBeResumed) {
    const std::string solve =
        "wavelane solve laplace2d:30 --rhs row-sums --solver cg --precond none";

    const Finished stopped = run(solve + " --max-iters 20 -o x.npy --json");
    const auto resumed = report_of(solve + " --x0 x.npy --repeat 2");

    const double residual = row_sums_residual("laplace2d:30", path("x.npy"));
    EXPECT_EQ(stopped.exit_code, 1);
    EXPECT_THAT(stopped.err,
                HasSubstr("not converged: " + std::string(stopped.json()["diagnosis"])));
    EXPECT_LT(residual, 0.5);
    EXPECT_NEAR(stopped.json()["residual"], residual, 1e-12);
    EXPECT_NEAR(resumed["history"][0], residual, 1e-12);
}

TEST_F(Solve, StartingGuessesAreOneForAllOrOneForEach) {
    write("b.txt", "0 0\n0 0\n4 4\n");
    write("one.txt", "1\n2\n3\n");
    write("each.txt", "1 0\n2 0\n3 0\n");
    write("three.txt", "1 1 1\n2 2 2\n3 3 3\n");
    const std::string solve = "wavelane solve a.mtx --rhs b.txt --solver cg --precond none --x0 ";

    const auto shared = report_of(solve + "one.txt")["columns"];
    const auto separate = report_of(solve + "each.txt")["columns"];

    EXPECT_EQ(shared[1]["iterations"], 0);
    EXPECT_EQ(separate[0]["iterations"], 0);
    EXPECT_GT(separate[1]["iterations"], 0);
    expect_refusal(solve + "three.txt", 2, "3 starting guesses for 2 right-hand sides");
}

TEST_F(Solve, TheRandomRightHandSideIsTheSameEverywhere) {
    write("identity.mtx", "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 1\n");
    expect_success("wavelane solve identity.mtx --rhs random -o x.txt");
    const double first_output_of_mt19937_64 = 14514284786278117030.0;
    expect_vectors("x.txt", {first_output_of_mt19937_64 / 0x1p63 - 1});
}

TEST_F(Solve, WarningsGoToStandardErrorOnce) {
    write("lower.mtx",
          "%%MatrixMarket matrix coordinate real general\n3 3 5\n"
          "1 1 2\n2 1 -1\n2 2 2\n3 2 -1\n3 3 2\n");
    const Finished finished = run("wavelane solve lower.mtx --repeat 3 --json");
    const std::string warning = finished.json().at("warnings").at(0);
    EXPECT_EQ(finished.exit_code, 0);
    EXPECT_EQ(finished.err, "wavelane: warning: " + warning + "\n");
}

class BadInput : public Solve {
protected:
    void expect_all_refused(const std::string& shell_setup) const {
        const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
        const std::vector<std::pair<std::string, std::string>> faults{
            {"", "empty"},
            {banner + "2 2 2\n1 1 1\n2 2", "bad.mtx, line 4"},
            {banner + "2 2 2\n1 1 1\n3 2 1\n", "bad.mtx, line 4"},
            {banner + "2 2 2\n1 1 nan\n2 2 1\n", "bad.mtx, line 3"},
            {banner + "1000000000 1000000000 9000000000\n1 1 1\n", "bad.mtx"},
            {banner + "2 3 2\n1 1 1\n2 2 1\n", "not square"}};
        const std::string solve = shell_setup + "wavelane solve --json -o x.txt --plot p.svg ";
        write("x.txt", "old");

        for (const auto& [content, message] : faults) {
            write("bad.mtx", content);
            expect_refusal(solve + "bad.mtx", 2, message);
        }
        write("bad.mtx", "1\n2\n");
        for (const char* flag : {"--rhs", "--x0", "--near-nullspace"}) {
            expect_refusal(solve + "a.mtx " + flag + " bad.mtx", 2, "bad.mtx");
        }

        EXPECT_EQ(read("x.txt"), "old");
        EXPECT_THAT(files(), ElementsAre("a.mtx", "bad.mtx", "x.txt"));
    }
};

TEST_F(BadInput, IsExitTwoAndLeavesTheOutputAlone) {
    expect_all_refused("");
}

class CappedMemory : public BadInput {
protected:
    void SetUp() override {
        if (sanitized()) {
            GTEST_SKIP() << "The address sanitizer cannot start under a cap on the address space.";
        }
        BadInput::SetUp();
    }
};

// Each thread reserves address space for a stack, so their number is fixed too.
const std::string two_gigabytes = "ulimit -v 2097152; OMP_NUM_THREADS=2 ";

TEST_F(CappedMemory, BadInputIsStillExitTwo) {
    expect_all_refused(two_gigabytes);
}

TEST_F(CappedMemory, AMatrixThatDoesNotFitIsExitThree) {
    expect_refusal(two_gigabytes + "wavelane solve laplace3d:400", 3, "out of memory");
}

TEST_F(CappedMemory, ASolverThatDoesNotFitIsExitThree) {
    // The matrix and two vectors take about 220 MB of these 300.
    expect_refusal(
        "ulimit -v 300000; wavelane solve laplace3d:127 --threads 1 --device cpu --precond amg", 3,
        "out of memory");
}

TEST_F(CappedMemory, FactorsThatDoNotFitAreNotBegun) {
    expect_refusal("ulimit -v 1500000; wavelane solve laplace3d:90 --threads 1 --solver direct", 3,
                   "GB of memory");
}

TEST_F(Solve, PublicFilesAreSolvedOrRefusedForTheirTrueReason) {
    const auto matrices = reference_matrices();
    if (!matrices) {
        GTEST_SKIP() << "WAVELANE_REFERENCE_DATA is not set.";
    }
    const std::map<std::string, std::string> unsolvable{
        {"lp_afiro.mtx", "not square"}, {"matrix_coordinate_complex_hermitian.mtx", "complex"}};
    // A·1 is in their range, so these may be solved all the same.
    const std::set<std::string> singular{"coordinate_symmetric_row_general_dup.mtx",
                                         "matrix_coordinate_real_skew-symmetric.mtx",
                                         "unit_square.mtx", "zenios.mtx"};
    int solved = 0;
    for (const char* folder : {"formats", "other"}) {
        for (const auto& file : std::filesystem::directory_iterator(*matrices / folder)) {
            const std::string name = file.path().filename();
            SCOPED_TRACE(name);
            const Finished finished =
                run("wavelane solve - --rhs row-sums -o x.npy <'" + file.path().string() + "'");
            if (unsolvable.contains(name)) {
                EXPECT_EQ(finished.exit_code, 2);
                EXPECT_THAT(finished.err, HasSubstr(unsolvable.at(name)));
            } else if (finished.exit_code == 1 && singular.contains(name)) {
                EXPECT_THAT(finished.err, HasSubstr("singular"));
            } else {
                EXPECT_EQ(finished.exit_code, 0) << finished.err;
                EXPECT_LE(row_sums_residual(file.path(), path("x.npy")), 1e-8);
                ++solved;
            }
        }
    }
    EXPECT_GT(solved, 20);
}

using VectorInputs = Program;

TEST_F(VectorInputs, NeverMakeARightHandSideOfRowNumbers) {
    write("a.mtx", small_matrix);
    write("bare.txt", "1 0\n2 0\n3 4\n");
    write("named.txt", "node load\n" + read("bare.txt"));
    expect_refusal("wavelane solve a.mtx --rhs bare.txt", 2, "the first column counts the rows");
    EXPECT_EQ(report_of("wavelane solve a.mtx --rhs named.txt -o x.txt")["columns"].size(), 1);
    EXPECT_NEAR(std::stod(read("x.txt")), 1, 1e-7);
}

TEST_F(VectorInputs, ThatMayBeCutGetAWarning) {
    write("a.mtx", small_matrix);
    write("cut.txt", "1\n1\n1.5e-0");
    for (const std::string flag : {"--rhs", "--x0", "--near-nullspace"}) {
        EXPECT_THAT(report_of("wavelane solve a.mtx " + flag + " cut.txt")["warnings"].dump(),
                    testing::HasSubstr("cut.txt: the last line has no line break"));
    }
    write("field.txt", "1 5\n5 1");
    EXPECT_THAT(run("wavelane heat --initial field.txt").err, testing::HasSubstr("no line break"));
}

TEST_F(Solve, TheTransposeAndASeparatePreconditioner) {
    write("flow.mtx",
          "%%MatrixMarket matrix coordinate real general\n2 2 4\n1 1 2\n1 2 1\n2 1 3\n2 2 4\n");
    write("p.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 2\n2 2 4\n");
    const auto report = report_of(
        "wavelane solve flow.mtx --transpose --solver bicgstab --precond-matrix p.mtx -o x.txt");
    EXPECT_EQ(report["specification"], "bicgstab(jacobi)");
    EXPECT_EQ(report["transposed"], true);
    expect_vectors("x.txt", {0.2, 0.2});
    expect_refusal("wavelane solve laplace2d:4 --precond-matrix p.mtx", 2,
                   "p.mtx: the preconditioner's matrix is 2 × 2");
    EXPECT_THAT(run("wavelane solve laplace2d:4 --solver minres --precond none").out,
                ContainsRegex("Solver +minres\\(none\\)"));
}

TEST_F(Solve, OneFieldIsNamedWithoutAFile) {
    EXPECT_EQ(report_of("wavelane solve laplace2d:2 --one-field")["structure"], "1 given field");
}

TEST_F(Solve, FieldsAreFoundOrReadFromAFile) {
    EXPECT_THAT(run("wavelane solve darcy3d:10").out,
                ContainsRegex("Structure +a saddle point of 3000 unknowns and 1000 pressures"));
    write("fields.txt", "Field\r\n2\r\n2\r\n7\r\n2\r\n");
    const auto report = report_of("wavelane solve laplace2d:2 --fields fields.txt -o x.txt");
    EXPECT_EQ(report["fields"].dump(), "[3,1]");
    EXPECT_EQ(report["structure"], "2 given fields");
    expect_vectors("x.txt", {0.5, 0.5, 0.5, 0.5});
    write("halves.txt", "0\n0.5\n1\n1\n");
    expect_refusal("wavelane solve laplace2d:2 --fields halves.txt", 2, "has the field 0.5");
    expect_refusal("wavelane solve laplace2d:3 --fields fields.txt", 2, "fields.txt");
    expect_refusal("wavelane solve laplace2d:2 --fields fields.txt -o fields.txt", 2, "fields.txt");
}

TEST_F(Solve, ANullSpaceFromAFile) {
    write("free.mtx",
          "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 4\n2 1 -2\n2 2 1\n");
    write("null.txt", "1\n2\n");
    write("b.txt", "10\n-5\n");
    expect_success("wavelane solve free.mtx --rhs b.txt --nullspace null.txt -o x.txt");
    expect_vectors("x.txt", {2, -1});
    expect_refusal("wavelane solve free.mtx --nullspace b.txt", 2, "does not annihilate");
    expect_refusal("wavelane solve free.mtx --nullspace null.txt -o null.txt", 2, "null.txt");
}

TEST_F(Solve, AnAbsoluteToleranceAndATimeLimit) {
    const auto loose = report_of("wavelane solve laplace2d:80 --atol 1");
    EXPECT_THAT(loose["residual"].get<double>(),
                testing::AllOf(testing::Le(1 / 80.0), testing::Ge(1e-4)));
    const Finished late = run("wavelane solve laplace2d:80 --time-limit 1e-9 -o x.npy --json");
    EXPECT_EQ(late.exit_code, 1);
    EXPECT_EQ(nlohmann::json::parse(late.out)["status"], "time-limit");
    EXPECT_EQ(read_vectors(path("x.npy")).rows, 6400);
}

}  // namespace
}  // namespace wavelane::test
