#include <string>
#include <vector>

#include "cli/program.hpp"
#include "wavelane/version.hpp"

namespace wavelane::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using Usage = Program;

TEST_F(Usage, VersionIsTheLibrarys) {
    EXPECT_EQ(run("wavelane --version").out, "wavelane " + std::string(version()) + "\n");
}

TEST_F(Usage, EveryHelpHasExamples) {
    for (const std::string command : {"", "solve", "generate", "devices"}) {
        const Finished help = run("wavelane " + command + " --help");
        EXPECT_EQ(help.exit_code, 0);
        EXPECT_THAT(help.out, HasSubstr("Examples:\n  wavelane " + command));
    }
}

TEST_F(Usage, MissingPartsAreNamed) {
    expect_refusal("wavelane", 2, "solve, generate, devices");
    expect_refusal("wavelane solve", 2, "SOURCE is required");
    expect_refusal("wavelane generate laplace2d:4", 2, "--output is required");
    expect_refusal("wavelane solve absent.mtx", 2, "absent.mtx");
    expect_refusal("wavelane --json devices", 2, "The command comes first");
    expect_refusal("wavelane solve laplace2d:4 b.txt", 2, "b.txt");
}

TEST_F(Usage, MistypedWordsGetASuggestion) {
    const std::vector<std::pair<std::string, std::string>> slips{
        {"slove laplace2d:4", "solve"},
        {"--verison", "--version"},
        {"solve --tolerance 1e-6 laplace2d:4", "--tol"},
        {"solve laplace2d:4 -tol 1e-6", "--tol"},
        {"solve laplace2d:4 --max_iters=5", "--max-iters"},
        {"solve laplace2d:4 --precon amg", "--precond"},
        {"solve laplace2d:4 --solver gmers", "gmres"},
        {"solve laplace2d:4 --rhs rowsums", "row-sums"},
        {"solve laplace2d:4 --device cdua:0", "cuda"},
        {"devices --jsno", "--json"}};
    for (const auto& [arguments, meant] : slips) {
        expect_refusal("wavelane " + arguments, 2, "Did you mean '" + meant + "'?");
    }
}

TEST_F(Usage, AWordLikeNoOtherGetsTheListInstead) {
    EXPECT_THAT(run("wavelane solve laplace2d:4 --solver orthomin").err,
                AllOf(HasSubstr("auto, cg, gmres, bicgstab, minres, direct"),
                      Not(HasSubstr("Did you mean"))));
}

TEST_F(Usage, ValuesMayBeInAnyLetterCase) {
    const auto report = report_of(
        "wavelane solve laplace2d:8 --solver GMRES --precond Jacobi --rhs Row-Sums --device CPU");
    EXPECT_EQ(report["solver"], "gmres");
    EXPECT_EQ(report["preconditioner"], "jacobi");
    EXPECT_EQ(report["rhs"], "row-sums");
    EXPECT_EQ(report["device"], "cpu");
}

TEST_F(Usage, SenselessValuesAreRefusedByFlag) {
    for (const std::string flag : {"--tol 0", "--tol nan", "--tol small", "--max-iters -1",
                                   "--repeat 0", "--threads 0", "--degree 1.5", "--x0 ''"}) {
        expect_refusal("wavelane solve laplace2d:4 " + flag, 2, flag.substr(0, flag.find(' ')));
    }
    expect_refusal("wavelane solve - --rhs -", 2, "only once");
}

TEST_F(Usage, DeviceAndOutputsAreCheckedBeforeTheMatrixIsRead) {
    std::filesystem::create_directory(path("folder.npy"));
    expect_refusal("wavelane solve absent.mtx --device cuda:99", 3, "cuda");
    expect_refusal("wavelane solve absent.mtx -o x.csv", 2, ".mtx or .npy or .txt");
    expect_refusal("wavelane solve absent.mtx --plot x.png", 2, ".svg");
    expect_refusal("wavelane solve absent.mtx -o nowhere/x.npy", 3, "'nowhere'");
    expect_refusal("wavelane solve absent.mtx -o folder.npy", 3, "is a folder");
    expect_refusal("wavelane generate absent.mtx -o a.npy", 2, ".petsc");
}

using Devices = Program;

TEST_F(Devices, TheCpuIsAlwaysListed) {
    const auto report = report_of("wavelane devices -o list.json");
    EXPECT_EQ(report["version"], version());
    EXPECT_TRUE(report.at("seconds").at("startup").is_number());
    EXPECT_EQ(report.at("devices").at(0).at("id"), "cpu");
    EXPECT_NE(report.at("devices").at(0).at("name"), "");
    EXPECT_EQ(nlohmann::json::parse(read("list.json")), report);
}

TEST_F(Devices, AMissingBackendComesWithItsReason) {
    const std::string no_gpus = "CUDA_VISIBLE_DEVICES= wavelane devices";
    const auto missing = report_of(no_gpus).at("missing").at(0);
    EXPECT_EQ(missing["backend"], "cuda");
    EXPECT_THAT(run(no_gpus).out, HasSubstr("not available: " + std::string(missing["reason"])));
    expect_refusal(no_gpus + " --device cuda", 3, "cuda");
}

using Generate = Program;

TEST_F(Generate, FilesSolveAsTheGeneratorDoes) {
    const auto direct = report_of("wavelane solve groundwater:12 -o direct.txt");
    EXPECT_EQ(direct["rhs"], "stored");
    for (const std::string file : {"a.mtx", "a.mtx.gz", "a.petsc"}) {
        const auto written =
            report_of("wavelane generate groundwater:12 --rhs-output b.npy -o " + file);
        expect_success("wavelane solve --rhs b.npy -o from-file.txt " + file);
        EXPECT_EQ(written["nonzeros"], direct["nonzeros"]);
        EXPECT_EQ(read("from-file.txt"), read("direct.txt")) << file;
    }
}

TEST_F(Generate, TheNearNullSpaceReachesTheSolverEitherWay) {
    const std::string solve = "wavelane solve --solver cg --precond amg ";
    expect_success("wavelane generate elasticity3d:10 -o a.mtx --near-nullspace-output modes.npy");

    const auto generated = report_of(solve + "elasticity3d:10");
    const auto with_modes = report_of(solve + "a.mtx --near-nullspace modes.npy --block-size 3");
    const auto without = report_of(solve + "a.mtx --block-size 1");

    EXPECT_EQ(with_modes["history"], generated["history"]);
    EXPECT_LT(with_modes["iterations"], without["iterations"]);
}

TEST_F(Generate, WritesNothingIfAskedForWhatTheProblemLacks) {
    expect_refusal("wavelane generate laplace2d:4 -o a.mtx --rhs-output b.npy", 2,
                   "no right-hand side");
    EXPECT_THAT(files(), IsEmpty());
}

using Output = Program;

TEST_F(Output, AFailedWriteToStandardOutputIsExitThree) {
    for (const std::string arguments : {"--help", "devices", "solve laplace2d:4 --json"}) {
        expect_refusal("wavelane " + arguments + " >/dev/full", 3, "standard output");
    }
}

TEST_F(Output, AFileThatDoesNotFitLeavesTheOldOne) {
    write("x.txt", "old");
    write("plot.svg", "old");
    const std::string solve_with_small_files = "ulimit -f 1; wavelane solve laplace2d:20 ";

    expect_refusal(solve_with_small_files + "-o x.txt", 3, "x.txt");
    expect_refusal(solve_with_small_files + "--plot plot.svg", 3, "plot.svg");

    EXPECT_EQ(read("x.txt"), "old");
    EXPECT_EQ(read("plot.svg"), "old");
    EXPECT_THAT(files(), ElementsAre("plot.svg", "x.txt"));
}

TEST_F(Output, ThePlotHasAPointForEveryIteration) {
    const auto report =
        report_of("wavelane solve laplace2d:10 --solver cg --precond none --plot p.svg");
    const Finished points =
        run("xmllint --xpath 'string(//*[local-name()=\"polyline\"]/@points)' p.svg | wc -w");
    EXPECT_EQ(std::stoul(points.out), report["history"].size());
}

TEST_F(Output, AnyFileNameStaysTextInThePlotAndTheJson) {
    const std::string name = "<script>&é\x01\xff\uFFFF.mtx";
    write(name, small_matrix);

    const auto report = report_of("wavelane solve '" + name + "' --plot p.svg");
    const Finished text = run("xmllint --xpath 'string(/*)' p.svg");

    EXPECT_EQ(report["source"], "<script>&é\x01\uFFFD\uFFFF.mtx");
    EXPECT_EQ(text.exit_code, 0) << text.err;
    EXPECT_THAT(text.out, HasSubstr("<script>&é\uFFFD\uFFFD\uFFFD.mtx"));
}

TEST_F(Output, AResidualOfZeroCanBeDrawn) {
    write("a.mtx", small_matrix);
    write("zero.txt", "0\n0\n0\n");
    expect_success("wavelane solve a.mtx --rhs zero.txt --plot p.svg && xmllint --noout p.svg");
    EXPECT_THAT(read("p.svg"), AllOf(Not(HasSubstr("nan")), Not(HasSubstr("inf"))));
}

}  // namespace
}  // namespace wavelane::test
