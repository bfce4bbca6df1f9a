#include <sched.h>

#include "bench/fixture.hpp"

namespace wavelane::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Key;

bool has_two_cores() {
    cpu_set_t allowed{};
    sched_getaffinity(0, sizeof allowed, &allowed);
    return CPU_COUNT(&allowed) > 1;
}

TEST_F(Bench, AQuickRunChecksEveryStudyAndTheReportReadsIt) {
    const json report =
        report_of(std::string(briefly) + "--machine '<Node 1>' -o a.json -o a.html");

    std::set<std::string> seen;
    std::set<std::string> cases;
    for (const json& result : report.at("results")) {
        EXPECT_EQ(result.at("checked"), true) << result;
        EXPECT_GT(result.at("seconds"), 0) << result;
        EXPECT_EQ(result.at("timing").at("repeats"), 1) << result;
        const std::string study = result.at("study");
        EXPECT_TRUE(cases.insert(study + result.at("case").dump()).second) << result;
        seen.insert(study + " " + result.at("workload").get<std::string>());
        for (const auto& setting : result.at("settings").items()) {
            seen.insert(setting.key() + "=" + setting.value().get<std::string>());
        }
    }
    EXPECT_THAT(seen,
                IsSupersetOf({"ceilings triad", "ceilings peak", "ceilings launch", "ceilings wait",
                              "multigrid solve", "multigrid smoother", "multigrid restriction",
                              "multigrid coarse-solve", "multigrid spmv"}));
    EXPECT_THAT(
        seen, IsSupersetOf({"smoother=sgs", "restriction=transposed", "threads=1", "threads=all"}));
    EXPECT_THAT(seen, IsSupersetOf({"vectors spmv", "vectors jacobi", "vectors daxpy",
                                    "vectors dxpay", "vectors ddot", "vectors dnrm2"}));
    EXPECT_THAT(seen, IsSupersetOf({"grid=structured", "shuffle=0", "shuffle=0.5", "shuffle=1",
                                    "shuffle=2", "shuffle=full", "reorder=on"}));
    EXPECT_THAT(seen, IsSupersetOf({"strategy=overlapped", "strategy=per-block --host-copies"}));
    EXPECT_THAT(seen, IsSupersetOf({"electrode k0", "electrode short-range", "electrode long-range",
                                    "method=fast", "precision=mixed", "precision=12", "ranks=1"}));
    EXPECT_EQ(seen.contains("ranks=2"), HAS_MPI && has_two_cores());

    EXPECT_EQ(report.at("device"), "cpu");
    EXPECT_EQ(report.at("complete"), true);
    EXPECT_EQ(report.at("quick"), true);
    EXPECT_GT(report.at("seconds").at("startup"), 0);
    EXPECT_EQ(json::parse(read("a.json")), report);
    EXPECT_THAT(read("a.html"), HasSubstr("&lt;Node 1&gt;"));
    expect_success("wavelane report a.json -o b.html && cmp a.html b.html");

    // 12 chains, 64 steps and two operations; three arrays of doubles; 144² pairs of 80 operations.
    auto results = by("/workload", report);
    EXPECT_EQ(results["peak"]["figures"]["flops"], 12.0 * 64 * 2 * (1 << 18));
    EXPECT_EQ(results["triad"]["figures"]["bytes"], 24.0 * (1 << 22));
    EXPECT_EQ(results["k0"]["figures"]["flops"], 80.0 * 144 * 144);
    EXPECT_GE(results["hpcg"]["figures"]["iterations"], 50);
    EXPECT_GT(results["hpcg"]["figures"]["gflops"], 0);
}

TEST_F(Bench, JobsAreTheCasesThatOpenTheReport) {
    const json results =
        report_of(std::string(briefly) + "heat vectors electrode --jobs -o a.json");
    EXPECT_THAT(by("/case", results),
                ElementsAre(Key("144 atoms, method=direct, precision=double"),
                            Key("256 x 256, 10 steps, grid=structured, reorder=off, shuffle=0")));
    EXPECT_THAT(results.at("left_out").dump(), HasSubstr("'vectors' has no whole job"));
    EXPECT_EQ(report_of("wavelane report a.json").at("jobs").size(), 2);
    expect_refusal("wavelane bench ceilings --jobs", 2, "'ceilings' has no whole job");
}

TEST_F(Bench, ASimulationGivesTheTimeOfItsCyclesOnTheCpusCase) {
    if (HAS_RTL == 0) {
        GTEST_SKIP() << "the RTL plugin is not built";
    }
    const json bench = report_of("wavelane bench heat --quick --device fpga-sim -o sim.json");
    const json heat = report_of("wavelane heat 256 10 --r 0.2 --device fpga-sim");
    const double cycles = heat["simulation"]["cycles"];

    ASSERT_EQ(bench["results"].size(), 1);
    const json& result = bench["results"][0];
    EXPECT_EQ(result["checked"], true);
    EXPECT_EQ(result["simulation"], heat["simulation"]);
    EXPECT_EQ(bench["simulation"]["cycles"], cycles);
    EXPECT_DOUBLE_EQ(result["seconds"], cycles / 300e6);
    EXPECT_DOUBLE_EQ(result["joules"], 225 * cycles / 300e6);
    EXPECT_EQ(result["joules_estimated"], true);

    expect_success(std::string(briefly) + "heat --jobs -o cpu.json");
    const json devices = report_of("wavelane report cpu.json sim.json")["jobs"][0]["devices"];
    EXPECT_EQ(devices[1]["product"], "Xilinx Alveo U280");
    EXPECT_EQ(devices[1]["source"], "simulated");
    expect_refusal("wavelane bench ceilings --device fpga-sim", 2, "no case for the RTL engines");
}

TEST_F(Bench, AMatrixIsSolvedByEachMethod) {
    expect_success("mkdir in");
    write("in/a.mtx", small_matrix);
    const json report = report_of("wavelane bench in/a.mtx --device cpu --quick --repeat 4");

    const auto methods = by("/settings/method", report);
    EXPECT_THAT(methods, ElementsAre(Key("auto"), Key("cg+amg"), Key("cg+jacobi"), Key("direct"),
                                     Key("gmres+amg"), Key("gmres+jacobi")));
    for (const auto& [method, result] : methods) {
        EXPECT_EQ(result.at("checked"), true) << method;
        EXPECT_EQ(result.at("problem"), "a.mtx");
        EXPECT_EQ(result.at("timing").at("repeats"), 4);
        EXPECT_GT(result.at("figures").at("upload_seconds"), 0);
        EXPECT_EQ(result.contains("chosen"), method == "auto");
    }
    const std::string chosen = methods.at("auto").at("chosen");
    EXPECT_EQ(methods.at(chosen)["figures"]["iterations"],
              methods.at("auto")["figures"]["iterations"]);
}

TEST_F(Bench, StandardInputIsReadOnceAndCgNeedsSymmetry) {
    write("a.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 2\n1 2 1\n2 2 3\n");
    const Finished finished = run(std::string("cat a.mtx | ") + briefly + "- -o a.json");

    EXPECT_EQ(finished.exit_code, 0) << finished.err;
    for (const char* words : {"solve: standard input", "method=gmres+jacobi", "Left out: cg",
                              "== verdicts", "wavelane report"}) {
        EXPECT_THAT(finished.out, HasSubstr(words));
    }
    EXPECT_THAT(run("wavelane report a.json").out, HasSubstr("Left out: cg"));
}

TEST_F(Bench, AGeneratorsThreadsDoNotHoldUpTheDevice) {
    const json report = report_of("OMP_NUM_THREADS=2 " + std::string(briefly) +
                                  "laplace2d:150 --tol 0.5 --timeout 20");
    EXPECT_EQ(by("/settings/method", report)["cg+jacobi"]["checked"], true);
}

TEST_F(Bench, OnlyTheChosenMethodMustConverge) {
    // No diagonal, and a cycle that is longer than GMRES' memory.
    std::string shift = "%%MatrixMarket matrix coordinate real general\n400 400 400\n";
    std::string first = "1\n";
    for (int row = 1; row <= 400; ++row) {
        shift += std::to_string(row) + " " + std::to_string(row % 400 + 1) + " 1\n";
        first += row < 400 ? "0\n" : "";
    }
    write("shift.mtx", shift);
    write("first.txt", first);
    auto methods =
        by("/settings/method", report_of(std::string(briefly) + "shift.mtx --rhs first.txt"));
    EXPECT_EQ(methods["auto"]["checked"], true);
    EXPECT_EQ(methods["gmres+jacobi"]["outcome"], "failed");
    EXPECT_THAT(methods["gmres+jacobi"]["message"].get<std::string>(), HasSubstr("not converged"));

    write("singular.mtx",
          "%%MatrixMarket matrix coordinate real general\n2 2 4\n"
          "1 1 1\n1 2 -1\n2 1 -1\n2 2 1\n");
    const Finished unsolved = run(std::string(briefly) + "singular.mtx -o a.json");
    EXPECT_EQ(unsolved.exit_code, 1);
    const std::string count = std::to_string(json::parse(read("a.json")).at("results").size());
    EXPECT_THAT(unsolved.out, HasSubstr("no method solved singular.mtx"));
    EXPECT_THAT(unsolved.out, HasSubstr(count + " failed results"));
    EXPECT_THAT(unsolved.err, HasSubstr(count + " cases failed"));
}

TEST_F(Bench, JoulesAreThoseOfOneRunAndOfHeatsStepsAlone) {
    const Finished finished =
        run(faking("sensor") + briefly + "ceilings heat hpcg --watts 50 --json");

    auto results = by("/case", finished.json());
    const json& triad = results["triad: 4,194,304 doubles"];
    EXPECT_EQ(triad.at("joules"), 2);
    EXPECT_EQ(triad.at("joules_estimated"), false);
    EXPECT_EQ(results["256 x 256, 10 steps, grid=structured, reorder=off, shuffle=0"]["joules"],
              10);
    EXPECT_EQ(results["16 x 16 x 16"].at("joules"), 3);
    EXPECT_EQ(results["wait: 1 double"].at("joules"), nullptr);
    EXPECT_EQ(finished.json()["machine"]["devices"][0]["idle_watts"], 7);
    EXPECT_THAT(finished.err, HasSubstr("--watts is not used for cpu"));
}

TEST_F(Bench, WithoutASensorJoulesAreNullOrMarkedAsEstimates) {
    const std::string command = faking("none") + briefly + "laplace2d:4";
    EXPECT_EQ(report_of(command)["results"][0].at("joules"), nullptr);
    for (const char* watts : {" --watts 50", " --watts CPU=50"}) {
        const json result = report_of(command + watts)["results"][0];
        EXPECT_DOUBLE_EQ(result.at("joules"), 50 * result.at("seconds").get<double>());
        EXPECT_EQ(result.at("joules_estimated"), true);
    }
}

TEST_F(Bench, FlagsThatChangeTheTimesShowInTheResults) {
    auto studies =
        by("/study", report_of(std::string(briefly) + "laplace2d:4 --profile --portable-kernels"));
    EXPECT_EQ(studies["matrix"]["settings"]["profile"], "on");
    EXPECT_EQ(studies["matrix"]["settings"]["kernels"], "portable");
    EXPECT_GT(studies["profile"]["figures"]["calls"], 0);
}

TEST_F(Bench, StudiesAreListed) {
    EXPECT_EQ(report_of("wavelane bench --list").at("studies").size(), 7);
    EXPECT_THAT(run("wavelane bench --list").out, HasSubstr("electrode"));
}

TEST_F(Bench, MistakesAreRefusedBeforeAnyWork) {
    write("old.json", "kept");
    expect_refusal("wavelane bench multigird", 2, "Did you mean 'multigrid'?");
    expect_refusal("wavelane bench absent.mtx", 2, "absent.mtx");
    expect_refusal("wavelane bench heat --device cdua", 2, "Did you mean 'cuda'?");
    expect_refusal("wavelane bench heat --device cuda:77 -o old.json", 3, "is not available");
    expect_refusal("wavelane bench heat -o a.txt", 2, ".json or .html");
    expect_refusal("wavelane bench heat -o absent/a.json", 3, "cannot write");
    expect_refusal("wavelane bench heat --tol 1e-3", 2, "for a matrix");
    expect_refusal("wavelane bench heat --watts cpu=-5", 2, "above zero");
    expect_refusal("wavelane bench heat --device cpu --watts 1e40", 2, "at most 1000000");
    expect_refusal("wavelane bench heat --device cpu --watts cuda=5", 2, "there is no 'cuda'");
    expect_refusal(faking("none") + "wavelane bench heat --watts 5", 2, "which device");
    expect_refusal("wavelane bench heat --device cpu --watts fpga-emu=5", 2, "an emulator");
    EXPECT_EQ(read("old.json"), "kept");
}

}  // namespace
}  // namespace wavelane::test
