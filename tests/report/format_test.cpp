#include <random>

#include "report/fixture.hpp"
#include "results/results.hpp"
#include "wavelane/error.hpp"

namespace wavelane::test {
namespace {

using ResultsFile = Report;

TEST(Statistics, AreThoseOfTheSample) {
    const results::Timing even = results::summarise(std::vector{9.0, 1.0, 4.0, 2.0});
    EXPECT_EQ(even.median, 3);
    EXPECT_EQ(even.mean, 4);
    EXPECT_DOUBLE_EQ(even.deviation, std::sqrt(38.0 / 3));
    EXPECT_EQ(even.least, 1);
    EXPECT_EQ(even.most, 9);
    EXPECT_EQ(even.repeats, 4);
    EXPECT_EQ(results::summarise(std::vector{9.0, 1.0, 4.0}).median, 4);
    EXPECT_EQ(results::summarise(std::vector{5.0}).deviation, 0);
}

TEST_F(ResultsFile, OfVersion1LosesNothingOnTheWayThrough) {
    results::write_run(path("copy.json"), results::read_run(path("r.json")));
    EXPECT_EQ(nlohmann::json::parse(read("copy.json")), sample());

    nlohmann::json file = sample();
    file["quick"] = true;
    file["device_faults"] = {"one", "two"};
    file["left_out"] = {"three"};
    file["results"][0]["chosen"] = "direct";
    file["results"][0]["busy"] = "a rival";
    file["simulation"] = file["results"][1]["simulation"] = {{"cycles", 5'000'000'000},
                                                             {"useful_lane_share", 0.5},
                                                             {"memory_model", "slow"},
                                                             {"host_kernels", {"scan"}}};
    write("more.json", file.dump());
    results::write_run(path("copy.json"), results::read_run(path("more.json")));
    EXPECT_EQ(nlohmann::json::parse(read("copy.json")), file);
}

TEST_F(ResultsFile, OfTheFirstReleaseOpensWhole) {
    std::filesystem::copy_file(RESULTS_OF_THE_RELEASE, path("old.json"));
    const nlohmann::json old = nlohmann::json::parse(read("old.json"));
    results::write_run(path("copy.json"), results::read_run(path("old.json")));
    EXPECT_EQ(nlohmann::json::parse(read("copy.json")), old);

    const std::string page = rendered(".html", "old.json");
    const std::string table = rendered(".csv", "old.json");
    EXPECT_EQ(std::ranges::count(table, '\n'), std::ssize(old["results"]) + 1);
    for (const nlohmann::json& result : old["results"]) {
        EXPECT_THAT(page, testing::HasSubstr(result["case"].get<std::string>()));
    }
}

TEST_F(ResultsFile, IsValidWhateverTheRunHolds) {
    results::Run run = results::start_run();
    run.results.push_back({.study = "a\"\\\n\xff",
                           .device = "cpu",
                           .joules = NAN,
                           .figures = {{"residual", HUGE_VAL}}});
    results::write_run(path("odd.json"), run);
    const results::Run found = results::read_run(path("odd.json"));
    EXPECT_EQ(found.results.at(0).study, "a\"\\\n\uFFFD");
    EXPECT_FALSE(found.results[0].joules);
    EXPECT_FALSE(found.complete);
    EXPECT_GT(found.machine.cores, 0);
    EXPECT_THROW(results::write_run(path("no/folder.json"), run), OutputError);
}

TEST_F(ResultsFile, NeedsOnlySixKeysAndNoVersion) {
    write_results("six.json", {six_keys("cpu", 3), six_keys("cuda:0", 1.5)});
    write("marked.json", "\xEF\xBB\xBF" + read("six.json") + "\r\n");
    for (const char* name : {"six.json", "marked.json"}) {
        const nlohmann::json fastest = verdict("mine", name).at("fastest");
        EXPECT_EQ(fastest.at("device"), "cuda:0");
        EXPECT_EQ(fastest.at("machine"), name);
        EXPECT_EQ(fastest.at("factor"), 2);
        EXPECT_EQ(fastest.at("lead"), "untested");
    }
    EXPECT_EQ(verdict("mine", "- <six.json").at("fastest").at("device"), "cuda:0");
}

TEST_F(ResultsFile, MeansWhatAnEditedKeySays) {
    nlohmann::json file = sample();
    nlohmann::json& entries = file["results"];
    entries[0]["case"] = "renamed";
    entries[1]["checked"] = false;
    entries[3]["study"] = "warmth";
    entries[4]["seconds"] = nullptr;
    entries[5]["checked"] = true;
    entries[13]["seconds"] = 7;
    entries[14]["seconds"] = 0.25;
    write("edited.json", file.dump());

    const std::vector<results::Result> found = results::read_run(path("edited.json")).results;
    EXPECT_EQ(results::case_name(found[0]), "renamed");
    EXPECT_EQ(found[0].workload, "vectors");
    EXPECT_EQ(found[1].outcome, results::Outcome::unchecked);
    EXPECT_EQ(found[3].workload, "warmth");
    EXPECT_EQ(found[3].settings.at("grid"), "structured");
    EXPECT_EQ(found[4].outcome, results::Outcome::failed);
    EXPECT_EQ(found[5].outcome, results::Outcome::checked);
    EXPECT_EQ(found[5].message, "");
    EXPECT_EQ(found[13].outcome, results::Outcome::unchecked);
    EXPECT_EQ(found[14].timing->most, 0.25);
    EXPECT_EQ(found[14].timing->repeats, 0);
    EXPECT_FALSE(found[14].figures.contains("setup_seconds"));
    EXPECT_EQ(verdict("peers", "edited.json").at("fastest").at("program"), "wavelane");
}

TEST_F(ResultsFile, IsRefusedByNameAndCause) {
    const auto with = [this](const std::string& place, const nlohmann::json& value) {
        nlohmann::json file = sample();
        file[nlohmann::json::json_pointer(place)] = value;
        return file.dump();
    };
    const std::vector<std::pair<std::string, std::string>> damaged{
        {"", "it is empty"},
        {read("r.json").substr(0, 900), "it is damaged or cut short"},
        {std::string("\xFF\xFE{\0}\0", 6), "it is UTF-16"},
        {"[1]", "it has no list 'results'"},
        {std::string(100'000, '['), "it nests deeper than the limit of 32"},
        {std::string(17 << 20, ' '), "it is larger than the limit of 16 MiB"},
        {with("/format_version", 2), "its format version 2 is newer"},
        {with("/format_version", "1"), "format_version must be a number"},
        {with("/format", "other"), "its format is 'other'"},
        {with("/results", std::vector(20'001, 0)), "results has 20001 entries"},
        {with("/left_out", {1, 2}), "left_out must be a list of at most 20000 strings"},
        {with("/results/2/simulation", {{"cycles", 1e19}}),
         "results[2].simulation.cycles must be at most"},
        {R"({"estimates": [{"workload": "heat"}]})", "estimates[0].case must be a string"},
        {R"({"estimates": [], "format_version": 2})", "its format version 2 is newer"},
        {with("/results/2", 5), "results[2] must be an object"},
        {with("/results/2/seconds", -1), "results[2].seconds must be a number from 0"},
        {with("/results/2/seconds", "1.5"), "results[2].seconds must be a number, but its type"},
        {with("/results/2/joules", 1e300), "results[2].joules must be a number from 0"},
        {with("/results/2/checked", 1), "results[2].checked must be true or false"},
        {with("/results/2/device", nullptr), "results[2].device must be a string"},
        {with("/results/2/timing/least", 5), "results[2].timing.median must be between"}};
    for (const auto& [text, cause] : damaged) {
        write("bad.json", text);
        expect_refusal("wavelane report r.json bad.json -o out.html", 2, "bad.json: " + cause);
    }
    expect_refusal("wavelane report absent.json", 2, "absent.json: cannot read");
    expect_refusal("wavelane report r.json -o r.json", 2, "the ending tells");
    EXPECT_EQ(files(), (std::set<std::string>{"bad.json", "r.json"}));
}

TEST_F(ResultsFile, WithAnyValueAnywhereIsRefusedOrDrawnWithFiniteNumbers) {
    const nlohmann::json leaves = sample().flatten();
    const nlohmann::json values{0, 1e-320, 1e-14, 1e30, -1, "", nullptr, true, {1}};
    std::mt19937 random(8);
    int drawn = 0;
    for (int trial = 0; trial < 6; ++trial) {
        // Every change that the reader accepts stays, so that they meet in one page.
        nlohmann::json file = sample();
        for (int change = 0; change < 15; ++change) {
            nlohmann::json changed = file;
            const std::string place = std::next(leaves.begin(), random() % leaves.size()).key();
            changed[nlohmann::json::json_pointer(place)] = values[random() % values.size()];
            write("changed.json", changed.dump());
            try {
                results::read_run(path("changed.json"));
                file = changed;
            } catch (const InputError& error) {
                EXPECT_THAT(error.what(), testing::HasSubstr("changed.json: "));
            }
        }
        drawn += file == sample() ? 0 : 1;
        write("changed.json", file.dump());
        EXPECT_THAT(rendered(".html", "changed.json"),
                    testing::Not(testing::ContainsRegex("[^a-z](nan|inf)[^a-z]")));
    }
    EXPECT_GT(drawn, 4);
}

}  // namespace
}  // namespace wavelane::test
