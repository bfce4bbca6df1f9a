#include "report/fixture.hpp"

namespace wavelane::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST_F(Report, NamesTheFastestAndTheMostFrugalButNeverAnEmulator) {
    const nlohmann::json spmv = verdict("vectors");
    EXPECT_EQ(spmv["fastest"]["device"], "cuda:0");
    EXPECT_EQ(spmv["fastest"]["lead"], "clear");
    EXPECT_DOUBLE_EQ(spmv["fastest"]["factor"], 20);
    EXPECT_EQ(spmv["most_frugal"]["device"], "cuda:0");
    EXPECT_DOUBLE_EQ(spmv["most_frugal"]["factor"], 5);
    EXPECT_THAT(run("wavelane report r.json").out,
                AllOf(HasSubstr("cuda:0, 1.25 ms; 20.0× as fast as cpu"),
                      HasSubstr("cpu (estimate) takes 5.00× the energy"),
                      HasSubstr("hypre on cpu, 1.00 s; 2.00× as fast as wavelane on cpu"),
                      HasSubstr("hypre on A processor is fastest in 1 of 2 jobs")));

    write_results("typed.json",
                  {six_keys("FPGA-EMU", 1), six_keys(" Fpga-emu", 1), six_keys("cpu", 2)});
    EXPECT_EQ(verdict("mine", "typed.json")["fastest"]["device"], "cpu");

    write_results("emulated.json", {six_keys("fpga-emu", 1)});
    EXPECT_EQ(verdict("mine", "emulated.json")["fastest"], nullptr);
    EXPECT_THAT(
        run("wavelane report emulated.json").out,
        AllOf(HasSubstr("no verdict on 1 problem that only it ran"), Not(HasSubstr("fastest"))));
}

TEST_F(Report, CountsNoWrongFailedOrUncheckedResult) {
    const nlohmann::json heat = verdict("heat");
    EXPECT_EQ(heat["fastest"]["device"], "cpu");
    EXPECT_EQ(heat["fastest"]["lead"], "alone");
    EXPECT_EQ(heat["most_frugal"], nullptr);
    const nlohmann::json electrode = verdict("electrode");
    EXPECT_EQ(electrode["fastest"], nullptr);
    EXPECT_THAT(electrode["not_counted"],
                testing::ElementsAre("cpu (unchecked)", "cuda:0 (failed)"));
    EXPECT_THAT(rendered(".html"),
                AllOf(HasSubstr("point 7 is off by 0.3"), HasSubstr("out of memory")));
}

TEST_F(Report, CallsNoRaceThatNoiseCouldDecide) {
    const nlohmann::json amr = verdict("amr");
    EXPECT_EQ(amr["fastest"]["lead"], "close");
    EXPECT_EQ(amr["most_frugal"]["lead"], "close");
}

TEST_F(Report, SaysThatARunIsIncomplete) {
    nlohmann::json file = sample();
    file["complete"] = false;
    write("cut.json", file.dump());
    for (const char* ending : {".html", ".md", ".svg"}) {
        EXPECT_THAT(rendered(ending), Not(HasSubstr("incomplete")));
        EXPECT_THAT(rendered(ending, "cut.json"), HasSubstr("The run on made-up is incomplete"));
    }
    EXPECT_EQ(report_of("wavelane report r.json cut.json")["complete"], false);
}

TEST_F(Report, KeepsMachinesApartAndJoinsTheRunsOfOne) {
    nlohmann::json file = sample();
    file["results"] = {six_keys("cpu", 1)};
    write("more.json", file.dump());
    file["results"] = {six_keys("cpu", 0.5)};
    write("again.json", file.dump());
    EXPECT_EQ(verdict("mine", "r.json more.json")["fastest"]["machine"], "made-up");
    const nlohmann::json fastest = verdict("mine", "r.json more.json again.json")["fastest"];
    EXPECT_EQ(fastest["machine"], "made-up (2)");
    EXPECT_EQ(fastest["next"]["machine"], "made-up");

    std::vector<nlohmann::json> crowd;
    for (int device = 0; device <= 100; ++device) {
        crowd.push_back(six_keys(std::to_string(device), 1));
    }
    write_results("crowd.json", crowd);
    expect_refusal("wavelane report crowd.json", 2, "at most 100 devices");
}

TEST_F(Report, GivesTheHarmonicMeanOfTheSharesOfEachRoof) {
    // A gigabyte takes the roofs 20 ms and 0.5 ms. 2 / (1 / 0.8 + 1 / 0.4) is 0.533.
    EXPECT_THAT(
        rendered(".md"),
        AllOf(
            HasSubstr("| vectors: spmv (grid) | **53\u00A0%** | 80\u00A0% | 40\u00A0% |"),
            HasSubstr("| heat (square, structured) | **0\u00A0%** | 2\u00A0% | 0\u00A0% (wrong")));
    EXPECT_THAT(rendered(".html"), AllOf(HasSubstr("triad 50.0 GB/s, peak 100 GFLOP/s"),
                                         HasSubstr("vectors: spmv, grid: 160 GFLOP/s")));
}

TEST_F(Report, SetsRatiosFromHardwareBesideThePublishedOnes) {
    EXPECT_THAT(rendered(".md"),
                AllOf(HasSubstr("| **28.8×** (table III; Stratix 10 SX) | **3.50×** (cpu) |"),
                      HasSubstr("| **5.80×** (table 1; EPYC 7713) | **4.25×** (cpu) |"),
                      HasSubstr("| **0.0500×** (cuda:0 over cpu) |"), Not(HasSubstr("77.7×"))));
    EXPECT_THAT(rendered(".md"),
                AllOf(HasSubstr("one core in the paper, all threads in ours"),
                      HasSubstr("one core in the slides, all threads in ours"),
                      Not(testing::ContainsRegex("Zero wave|Copies to the host"))));
}

TEST_F(Report, DrawsBarsToScaleAndNoneForAnEmulator) {
    write_results("bars.json",
                  {six_keys("cpu", 4), six_keys("cuda:0", 1), six_keys("fpga-emu", 9)});
    EXPECT_THAT(rendered(".svg", "bars.json"),
                AllOf(HasSubstr(R"(width="340.0" height="7" fill="#0072b2")"),
                      HasSubstr(R"(width="85.0" height="7" fill="#e69f00")"),
                      HasSubstr(">fpga-emu: emulator, 9.00 s<"), Not(HasSubstr("#98a2b3"))));
}

TEST_F(Report, DrawsSetUpOnlyWhereTheTimeIncludesIt) {
    nlohmann::json entry = six_keys("cpu", 10);
    entry["figures"] = {{"setup_seconds", 1}, {"solve_seconds", 9}};
    write_results("with.json", {entry});
    entry["seconds"] = 9;
    write_results("without.json", {entry});
    EXPECT_THAT(rendered(".svg", "with.json"), HasSubstr(R"(width="34.0")"));
    EXPECT_THAT(rendered(".svg", "without.json"), Not(HasSubstr(R"(width="34.0")")));
}

TEST_F(Report, DrawsTheUploadBeforeTheSetUp) {
    nlohmann::json entry = six_keys("cuda:0", 10);
    entry["figures"] = {{"upload_seconds", 6}, {"setup_seconds", 2}, {"solve_seconds", 1}};
    write_results("a.json", {entry});
    EXPECT_THAT(
        rendered(".svg", "a.json"),
        AllOf(HasSubstr("upload 6.00 s"), testing::ContainsRegex(R"(x="0.0"[^>]* width="204.0")"),
              testing::ContainsRegex(R"(x="204.0"[^>]* width="68.0")")));
}

TEST_F(Report, RaisesTheRoofToAVectorKernelOfTheTriadsSize) {
    // The triad moves 1 GB at 50 GB/s.
    nlohmann::json file = sample();
    for (const auto& [name, bytes, rate] :
         {std::tuple{"daxpy", 5e8, 80e9}, {"dnrm2", 1e8, 500e9}}) {
        nlohmann::json entry = six_keys("cpu", bytes / rate, "vectors");
        entry.update({{"case", std::string(name) + ": n"}, {"workload", name}, {"problem", "n"}});
        entry["figures"] = {{"bytes", bytes}};
        file["results"].push_back(entry);
    }
    write("a.json", file.dump());
    EXPECT_THAT(rendered(".html", "a.json"), AllOf(HasSubstr("daxpy 80.0 GB/s, peak"),
                                                   HasSubstr("several steps for each pass")));
    EXPECT_THAT(rendered(".md", "a.json"),
                HasSubstr("| vectors: spmv (grid) | **44\u00A0%** | 50\u00A0% |"));
}

TEST_F(Report, PageRunsAndFetchesNothing) {
    EXPECT_THAT(
        rendered(".HTML"),
        AllOf(HasSubstr("<svg"),
              Not(testing::ContainsRegex("<script|<link|<img|src=|url\\(|https?:|href=\"[^#]"))));
}

TEST_F(Report, KeepsNamesAsText) {
    const std::string name = "=1+1,\"</svg><u>&|[a](b)*\x1b\n";
    nlohmann::json file = sample();
    file["machine"]["name"] = file["machine"]["compiler"] = file["date"] = name;
    file["machine"]["devices"][0]["name"] = file["results"][5]["message"] = name;
    file["results"][0]["case"] = file["results"][0]["chosen"] = name;
    file["device_faults"] = file["left_out"] = {name};
    file["results"].push_back(six_keys(name, 1, name));
    write("odd.json", file.dump());
    for (const char* ending : {".html", ".svg"}) {
        EXPECT_THAT(rendered(ending, "odd.json"),
                    AllOf(HasSubstr("&lt;/svg&gt;&lt;u&gt;&amp;|"), Not(HasSubstr("<u>")),
                          Not(HasSubstr("\x1b"))));
    }
    EXPECT_THAT(rendered(".md", "odd.json"), AllOf(HasSubstr(R"(&lt;u&gt;&amp;\|\[a\](b)\*)"),
                                                   Not(HasSubstr("<u>")), Not(HasSubstr("[a]"))));
    EXPECT_THAT(rendered(".csv", "odd.json"),
                AllOf(HasSubstr("\r\n\"'=1+1,\"\"</svg>"), Not(HasSubstr("\"="))));
    EXPECT_THAT(run("wavelane report odd.json").out, Not(HasSubstr("\x1b")));
}

TEST_F(Report, TableHasARowForEachResult) {
    const std::string table = rendered(".csv");
    EXPECT_EQ(std::ranges::count(table, '\n'), std::ssize(sample()["results"]) + 1);
    EXPECT_THAT(
        table,
        AllOf(testing::StartsWith("study,case,device,seconds,joules,checked,outcome,emulator,"),
              HasSubstr(R"("spmv: grid","fpga-emu",1e-06,1e-06,true,checked,true,true,)"),
              HasSubstr(R"("electrode","cell","cuda:0",,,false,failed,)")));
}

TEST_F(Report, OfNoResultsSaysSo) {
    write_results("none.json", {});
    for (const char* ending : {".html", ".md", ".svg"}) {
        EXPECT_THAT(rendered(ending, "none.json"), HasSubstr("There are no results."));
    }
}

}  // namespace
}  // namespace wavelane::test
