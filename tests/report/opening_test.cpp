#include "report/fixture.hpp"

namespace wavelane::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Opening : public Report {
protected:
    static json simulated(const std::string& study, double seconds,
                          const std::vector<std::string>& host_kernels = {}) {
        json entry = timed(study, "fpga-sim", seconds);
        entry["simulation"] = {{"cycles", 100}, {"host_kernels", host_kernels}};
        return entry;
    }

    static json estimate(const std::string& problem, const char* launch, double seconds) {
        return {{"workload", "heat"},     {"case", "in words"},
                {"board", "b"},           {"board_name", "A board"},
                {"launch", launch},       {"seconds", seconds},
                {"joules", 10 * seconds}, {"job", {{"study", "heat"}, {"problem", problem}}}};
    }

    [[nodiscard]] json jobs(const std::string& arguments) const {
        return report_of("wavelane report " + arguments).at("jobs");
    }
};

TEST_F(Opening, IsOneCaseOfEachWholeJobUnderProductNames) {
    const std::string release = "'" RESULTS_OF_THE_RELEASE "'";
    std::vector<std::string> problems;
    for (const json& job : jobs(release)) {
        problems.push_back(job["problem"]);
    }
    // The first is there because the CPU wins it.
    EXPECT_THAT(problems, ElementsAre("laplace2d:100", "laplace3d:128, with its set-up",
                                      "4096 x 4096, 30 steps", "increased-blocks", "576 atoms",
                                      "20,736 atoms"));
    // The CPU's `fast` is quicker there, but is another case.
    EXPECT_THAT(jobs(release)[4]["fastest"]["next"]["case"].dump(), HasSubstr("method=direct"));
    for (const std::string& text : {rendered(".html", release), rendered(".md", release),
                                    run("wavelane report " + release).out}) {
        EXPECT_THAT(text.substr(0, text.find("smoother")),
                    AllOf(HasSubstr("Intel Xeon"), HasSubstr("77.8 ms"), HasSubstr("14.8 J"),
                          HasSubstr("NVIDIA H100 80GB HBM3 is fastest in 5 of 6 jobs"),
                          HasSubstr("--watts cpu=W"), Not(HasSubstr("triad"))));
    }
}

TEST_F(Opening, TellsEqualProductsApart) {
    json file = sample();
    file["machine"]["name"] = "other";
    write("a.json", file.dump());
    EXPECT_THAT(rendered(".md", "r.json a.json"), HasSubstr("**A GPU on made-up**; cuda:0 |"));
    EXPECT_THAT(rendered(".md", "r.json a.json"), HasSubstr("**A GPU on other**"));
}

TEST_F(Opening, StaysSmall) {
    std::vector<json> entries;
    entries.reserve(15);
    for (int job = 0; job < 15; ++job) {
        entries.push_back(six_keys("cpu", 1, "job " + std::to_string(job)));
    }
    const std::string text = text_of(entries);
    EXPECT_THAT(text.substr(0, text.find("==")),
                AllOf(HasSubstr("job 11"), HasSubstr("3 more jobs"), Not(HasSubstr("job 12"))));
}

TEST_F(Opening, MarksASimulationAndNeverLetsItWin) {
    std::vector entries{timed("heat", "cpu", 8), timed("heat", "cuda:0", 2), simulated("heat", 1),
                        timed("amr", "cpu", 8), simulated("amr", 1, {"sweep"})};
    EXPECT_THAT(
        text_of(entries),
        AllOf(ContainsRegex("2.00 s fastest +1.00 s simulated"), HasSubstr("over 1.00 s simulated"),
              HasSubstr("partly on host"), HasSubstr("lacks theirs: amr (sweep)"),
              HasSubstr("cuda:0 is fastest in 1 of 1 job, by 4.00×"),
              HasSubstr("On paper only, fpga-sim would be fastest in 1 of 1 job."),
              Not(HasSubstr("emulator"))));
    EXPECT_THAT(rendered(".html", "a.json"), HasSubstr("on the host: sweep"));

    // The board's time has no set-up, so it meets the solve alone.
    entries[1]["figures"] = {{"solve_seconds", 0.5}};
    EXPECT_THAT(text_of(entries), AllOf(HasSubstr("simulated, device only"),
                                        HasSubstr("would be fastest in none of 1 job")));

    entries[0]["busy"] = "a rival";
    EXPECT_THAT(text_of(entries), Not(HasSubstr("On paper only")));

    // Without its cycles, the time is the simulator's own.
    entries[2].erase("simulation");
    write_results("a.json", entries);
    EXPECT_EQ(jobs("a.json")[0]["devices"].size(), 2);
}

TEST_F(Opening, SetsEstimatesBesideTheSameCase) {
    write_results("a.json", {timed("heat", "cpu", 8)});
    json misfit = estimate("huge", "rtl", 1);
    misfit.update({{"misfit", "too little memory"}, {"seconds", nullptr}});
    const json file{
        {"estimated", true},
        {"estimates", {estimate("p", "single-task", 1), estimate("p", "rtl", 3), misfit}},
        {"measured", {{"results", {timed("heat", "cpu", 2)}}}}};
    write("e.json", file.dump());

    const json row = jobs("e.json a.json").at(0);
    ASSERT_EQ(row["devices"].size(), 2);
    EXPECT_EQ(row["devices"][0]["product"], "A board");
    EXPECT_EQ(row["devices"][0]["source"], "estimated");
    EXPECT_EQ(row["devices"][0]["seconds"], 3);
    EXPECT_EQ(row["fastest"]["seconds"], 8);
    EXPECT_EQ(row["fastest"]["lead"], "alone");
    EXPECT_EQ(jobs("e.json")[0]["fastest"]["seconds"], 2);
    EXPECT_THAT(
        run("wavelane report a.json e.json --watts cpu=1 --watts b=2").out,
        AllOf(HasSubstr("3.00 s estimated"), HasSubstr("6.00 J estimate at 2.00 W"),
              HasSubstr("fastest in 1 of 1 job, and most frugal in 1 of 1 job"),
              HasSubstr("does not fit A board: too little memory"), Not(HasSubstr("unchecked"))));
}

TEST_F(Opening, TakesWhatEstimateWrites) {
    const json written = report_of("wavelane estimate heat 64 8 --board u280 -o e.json");
    const json row = jobs("e.json").at(0);
    EXPECT_THAT(row["devices"].dump(), HasSubstr(R"("source":"estimated")"));
    EXPECT_THAT(written["estimates"].dump(), HasSubstr(row["devices"][0]["seconds"].dump()));
}

TEST_F(Opening, TakesWattsWhereNoSensorGaveJoules) {
    std::vector entries{timed("mine", "cpu", 8), timed("mine", "cuda:0", 2),
                        timed("mine", "fpga-emu", 1)};
    entries[1]["joules"] = 100;
    write_results("a.json", entries);
    const Finished finished = run("wavelane report a.json --watts CPU=5 --watts cuda=1 --json");
    const json frugal = finished.json()["jobs"][0]["most_frugal"];
    EXPECT_EQ(frugal["joules"], 40);
    EXPECT_EQ(frugal["joules_estimated"], true);
    EXPECT_EQ(frugal["next"]["joules"], 100);
    EXPECT_EQ(frugal["next"]["joules_estimated"], false);
    EXPECT_THAT(finished.err, HasSubstr("--watts is not used for cuda:0"));
    EXPECT_THAT(finished.json()["summary"].dump(),
                HasSubstr("With estimated joules: cpu is most frugal in 1 of 1 job, by 2.50×"));

    expect_refusal("wavelane report a.json --watts 5", 2, "which device");
    expect_refusal("wavelane report a.json --watts gpu=5", 2, "there is no 'gpu'");
    expect_refusal("wavelane report a.json --watts cpu=nan", 2, "above zero");
    expect_refusal("wavelane report a.json --watts fpga-emu=5", 2, "an emulator");
}

}  // namespace
}  // namespace wavelane::test
