#include <csignal>

#include "bench/fixture.hpp"

namespace wavelane::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

TEST_F(Bench, EveryCheckNoticesASlightlyWrongAnswer) {
    const Finished finished = run(faking("answers") + briefly + "--json");

    EXPECT_EQ(finished.exit_code, 1);
    const json report = finished.json();
    EXPECT_EQ(by("/study", report).size(), 7);
    for (const json& result : report.at("results")) {
        const bool is_spoilt = result.at("settings").value("strategy", "") != "all-blocks";
        EXPECT_EQ(result.at("outcome"), is_spoilt ? "wrong" : "checked") << result;
        EXPECT_EQ(result.at("seconds").is_null(), is_spoilt) << result;
    }
}

TEST_F(Bench, TheRestGoesOnAfterAThrowACrashAndAHang) {
    const Finished finished = run(faking("failures") + briefly + "vectors --timeout 3 --json");

    EXPECT_EQ(finished.exit_code, 1);
    EXPECT_THAT(finished.err, HasSubstr("3 cases failed"));
    auto results = by("/workload", finished.json());
    EXPECT_EQ(results["daxpy"]["message"], "the card is on fire");
    EXPECT_EQ(results["dxpay"]["message"], "its process crashed (Aborted)");
    EXPECT_EQ(results["ddot"]["message"], "stopped after 3 s");
    EXPECT_EQ(results["ddot"]["outcome"], "failed");
    EXPECT_EQ(results["dnrm2"]["checked"], true);
    EXPECT_EQ(finished.json()["machine"]["devices"].size(), 1);
}

TEST_F(Bench, ADeviceThatDoesNotStartLeavesTheOthers) {
    const Finished finished = run(faking("none") + "wavelane bench laplace2d:4 --quick --json");

    EXPECT_EQ(finished.exit_code, 1);
    auto devices = by("/device", finished.json());
    EXPECT_THAT(devices["cuda:77"]["message"].get<std::string>(), HasSubstr("not available"));
    EXPECT_EQ(devices["cpu"]["checked"], true);
}

TEST_F(Bench, ASearchThatCrashesLeavesTheCpu) {
    const Finished finished = run(faking("search") + "wavelane bench laplace2d:4 --quick --json");

    EXPECT_THAT(finished.err, HasSubstr("the search for devices failed"));
    EXPECT_EQ(finished.exit_code, 1);
    EXPECT_THAT(finished.json().at("device_faults").dump(), HasSubstr("crashed (Aborted)"));
    EXPECT_EQ(by("/device", finished.json())["cpu"]["checked"], true);
}

TEST_F(Bench, APluginThatDoesNotLoadIsNamedButOneThatWasNeverBuiltIsNot) {
    expect_success("mkdir bin lib && cp '" PROGRAM_FOLDER "/wavelane' bin && cp -P '" PROGRAM_FOLDER
                   "'/../lib/libwavelane.so* lib");
    const std::string command =
        "LD_LIBRARY_PATH=$PWD/lib bin/wavelane bench laplace2d:4 --quick --repeat 1 -o a.json -o "
        "a.html";
    expect_success(command);
    EXPECT_FALSE(json::parse(read("a.json")).contains("device_faults"));

    write("lib/libwavelane_sycl.so", "junk\n");
    const Finished finished = run(command);
    EXPECT_EQ(finished.exit_code, 1);
    for (const std::string& text : {finished.err, finished.out, read("a.json"), read("a.html")}) {
        EXPECT_THAT(text,
                    HasSubstr("sycl:cpu, sycl:gpu, fpga, fpga-emu: its plugin does not load"));
    }
    EXPECT_EQ(json::parse(read("a.json")).at("device_faults").size(), 1);
}

TEST_F(Bench, AnInterruptedRunKeepsWhatIsFinished) {
    for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
        // The pipe closes only when the child has ended too.
        const Finished finished =
            run("rm -f a.json; { " + faking("hang") + briefly + "vectors -o a.json --json 2>&3 & " +
                "until grep -qs dxpay a.json || ! kill -0 $!; do sleep 0.05; done; kill -" +
                std::to_string(signal) + " $!; wait $!; echo $? >code; } 3>&1 >printed | cat");

        EXPECT_EQ(std::stoi(read("code")), 128 + signal);
        const json kept = json::parse(read("a.json"));
        EXPECT_EQ(kept.at("complete"), false);
        EXPECT_EQ(kept.at("results").size(), 4);
        if (signal != SIGKILL) {
            EXPECT_EQ(json::parse(read("printed")), kept);
            EXPECT_THAT(finished.out, HasSubstr("interrupted after 4 results"));
        }
    }
}

TEST_F(Bench, ALauncherThatCannotStartTheProgramIsNoFailure) {
    if (run("test $(nproc) -gt 1").exit_code != 0) {
        GTEST_SKIP() << "one core has no ranks to compare";
    }
    // Each case ends at its first answer, which saves time.
    const std::string command =
        "chmod +x mpiexec; PATH=$PWD:$PATH " + faking("answers") + briefly + "electrode --json";
    write("mpiexec", "#!/bin/sh\nshift 2; exec \"$@\"\n");
    const Finished refused = run(command);
    EXPECT_THAT(refused.err, testing::ContainsRegex("left out: scaling over ranks: .*another MPI"));
    EXPECT_EQ(refused.json()["results"].back()["settings"]["ranks"], "1");

    write("mpiexec", "#!/bin/sh\necho a rank died >&2; test $5 = --list\n");
    EXPECT_EQ(run(command).json()["results"].back()["message"], "a rank died");
}

}  // namespace
}  // namespace wavelane::test
