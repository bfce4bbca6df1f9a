#include "report/fixture.hpp"

namespace wavelane::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

using Verdicts = Report;

TEST_F(Verdicts, CompareEachGridWithItself) {
    const auto heat = [](const char* device, double seconds, const char* grid,
                         const char* shuffle) {
        json entry = timed("heat", device, seconds, {{"grid", grid}, {"shuffle", shuffle}});
        entry["figures"] = {{"bytes", 1e9}};
        return entry;
    };
    json file = sample();
    file["results"].erase(file["results"].begin(), file["results"].end() - 4);
    for (const json& entry :
         {heat("cpu", 0.02, "structured", "0"), heat("cpu", 0.1, "unstructured", "0"),
          heat("cpu", 0.4, "unstructured", "2"), heat("cuda:0", 0.1, "structured", "0"),
          heat("cuda:0", 0.025, "unstructured", "0"), heat("cuda:0", 0.05, "unstructured", "2")}) {
        file["results"].push_back(entry);
    }
    write("a.json", file.dump());

    const json verdicts = report_of("wavelane report a.json").at("verdicts");
    EXPECT_EQ(verdicts[0]["problem"], "p, structured");
    EXPECT_DOUBLE_EQ(verdicts[0]["fastest"]["factor"], 5);
    EXPECT_EQ(verdicts[1]["fastest"]["device"], "cuda:0");
    EXPECT_DOUBLE_EQ(verdicts[1]["fastest"]["factor"], 4);
    EXPECT_DOUBLE_EQ(verdicts[2]["fastest"]["factor"], 8);
    const std::string page = rendered(".md", "a.json");
    // Only the structured grid is a whole job, and the ceilings are no contest.
    EXPECT_THAT(
        page,
        AllOf(HasSubstr("A processor is fastest in 1 of 1 job,"), HasSubstr("**5.00×** (cpu)"),
              HasSubstr("(p, unstructured) | **4\u00A0%** | 20\u00A0% | 2\u00A0% |")));
    EXPECT_LT(page.find("Verdicts on shuffled grids"), page.find("shuffle=2"));
}

TEST_F(Verdicts, AreOnlyBetweenDevicesThatRanTheSameCase) {
    const auto by = [](const char* device, const char* method, double seconds) {
        return timed("mine", device, seconds, {{"method", method}});
    };
    write_results("a.json", {by("cpu", "fast", 1), by("cuda:0", "direct", 4)});
    EXPECT_EQ(verdict("mine", "a.json")["fastest"]["lead"], "alone");
    EXPECT_THAT(verdict("mine", "a.json")["not_counted"].dump(), HasSubstr("another case"));
    EXPECT_THAT(run("wavelane report a.json").out, HasSubstr("so none wins"));

    json threaded = timed("mine", "cpu", 12, {{"method", "direct"}, {"threads", "all"}});
    write_results("a.json", {by("cpu", "fast", 1), by("cuda:0", "direct", 4), threaded});
    EXPECT_EQ(verdict("mine", "a.json")["fastest"]["device"], "cuda:0");
    EXPECT_EQ(verdict("mine", "a.json")["fastest"]["factor"], 3);

    // A device that tried a case and failed has lost it.
    json failed = by("cuda:0", "fast", 1);
    failed["seconds"] = nullptr;
    write_results("a.json", {by("cpu", "fast", 1), by("cuda:0", "direct", 4), threaded, failed});
    EXPECT_EQ(verdict("mine", "a.json")["fastest"]["device"], "cpu");
    EXPECT_EQ(verdict("mine", "a.json")["fastest"]["factor"], 4);
}

TEST_F(Verdicts, PassOverCeilingsAndEmptyLaunches) {
    const std::string text = text_of({timed("ceilings", "cpu", 1), timed("ceilings", "cuda:0", 9)});
    EXPECT_THAT(text, AllOf(HasSubstr("no contest"), Not(HasSubstr("fastest"))));
    EXPECT_EQ(report_of("wavelane report a.json").at("verdicts").size(), 0);
}

TEST_F(Verdicts, GiveNoWinAgainstABusyMachine) {
    std::vector entries{timed("mine", "cpu", 9), timed("mine", "cuda:0", 1)};
    entries[1]["busy"] = "a rival";
    EXPECT_THAT(text_of(entries), HasSubstr("cuda:0 is fastest in 1 of 1 job"));
    entries[0]["busy"] = "a rival";
    EXPECT_THAT(text_of(entries), AllOf(HasSubstr("No device is clearly fastest"),
                                        HasSubstr("which ran on a busy machine")));
    for (const char* ending : {".html", ".md", ".svg"}) {
        EXPECT_THAT(rendered(ending, "a.json"), HasSubstr("was busy during 2 results"));
        EXPECT_THAT(rendered(ending), Not(HasSubstr("busy")));
    }
    EXPECT_THAT(rendered(".csv", "a.json"), HasSubstr(R"(,measured,"a rival",)"));
}

TEST_F(Verdicts, NeedAMarginButSayWhoIsAhead) {
    EXPECT_THAT(text_of({six_keys("cpu", 1.001), six_keys("cuda:0", 1)}),
                AllOf(HasSubstr("no clear winner; cuda:0, 1.00 s, is ahead of cpu"),
                      Not(HasSubstr("as fast"))));
    EXPECT_THAT(text_of({six_keys("cpu", 1), six_keys("cuda:0", 1)}), HasSubstr("is level with"));
    EXPECT_THAT(text_of({six_keys("cpu", 1.03), six_keys("cuda:0", 1)}),
                HasSubstr("1.03× as fast"));
}

TEST_F(Verdicts, GiveEstimatedJoulesTheSpreadOfTheirTimes) {
    const auto lead = [this](double slower, bool estimated) {
        std::vector entries{timed("mine", "cpu", 1), timed("mine", "sycl:cpu", slower)};
        for (json& entry : entries) {
            entry["joules"] = 50 * entry["seconds"].get<double>();
            entry["joules_estimated"] = estimated;
        }
        write_results("a.json", entries);
        return verdict("mine", "a.json")["most_frugal"]["lead"].get<std::string>();
    };
    EXPECT_EQ(lead(1.2, true), "close");
    EXPECT_EQ(lead(1.3, true), "clear");
    EXPECT_EQ(lead(1.2, false), "clear");
}

TEST_F(Verdicts, SayWhatACardsJoulesLeaveOut) {
    json file = sample();
    file["machine"]["devices"][1]["idle_watts"] = 120;
    const auto page_at = [&](const char* device, double watts) {
        file["results"] = {six_keys(device, 2)};
        file["results"][0]["joules"] = 2 * watts;
        write("a.json", file.dump());
        return rendered(".html", "a.json");
    };
    EXPECT_THAT(page_at("cpu", 121), Not(testing::ContainsRegex("its host|ear idle")));
    EXPECT_THAT(page_at("cuda:0", 133),
                AllOf(HasSubstr("leave out its host"), Not(HasSubstr("ear idle"))));
    EXPECT_THAT(page_at("cuda:0", 131), HasSubstr("262 J (near idle)"));
    EXPECT_THAT(run("wavelane report a.json").out,
                AllOf(HasSubstr("leave out its host"), HasSubstr("262 J (near idle)")));
}

TEST_F(Verdicts, SayThatARunWasQuick) {
    json file = sample();
    file["quick"] = true;
    write("a.json", file.dump());
    EXPECT_THAT(rendered(".html"), Not(HasSubstr("--quick")));
    EXPECT_THAT(rendered(".html", "a.json"), HasSubstr("do not fill a GPU"));
    EXPECT_THAT(run("wavelane report a.json").out, HasSubstr("do not fill a GPU"));
}

TEST_F(Verdicts, SayWhetherAMethodBeatsAuto) {
    const auto by = [](const char* method, double seconds) {
        return timed("matrix", "cpu", seconds, {{"method", method}});
    };
    json automatic = by("auto", 2.7);
    automatic["chosen"] = "cg+amg";
    EXPECT_THAT(
        text_of({automatic, by("direct", 2), by("cg+jacobi", 1)}),
        AllOf(HasSubstr("The method for p on cpu: cg+jacobi, 2.70× as fast as auto (cg+amg)."),
              Not(HasSubstr("none wins"))));
    EXPECT_EQ(verdict("matrix", "a.json")["methods"][0]["better"]["seconds"], 1);
    EXPECT_THAT(text_of({automatic, by("cg+amg", 2), by("cg+jacobi", 2.5)}),
                HasSubstr("auto (cg+amg) is as good as any"));
    EXPECT_THAT(text_of({automatic, by("cg+amg", 1), by("cg+jacobi", 1.5)}),
                HasSubstr("is as good as any"));
    automatic["seconds"] = nullptr;
    EXPECT_THAT(text_of({automatic, by("direct", 9)}),
                HasSubstr("direct; auto (cg+amg) does not count (failed)"));
}

}  // namespace
}  // namespace wavelane::test
