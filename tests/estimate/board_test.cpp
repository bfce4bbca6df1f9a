#include "estimate/board.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "estimate/lanes.hpp"
#include "wavelane/error.hpp"

namespace wavelane::tools {
namespace {

using testing::HasSubstr;

const std::string board_head = R"({"format": "wavelane-board", "version": 1, "name": "mine")";

std::string derived(const std::string& entries) {
    return board_head + R"(, "based_on": "VU9P", )" + entries + "}";
}

TEST(Board, ShippedOnesNameEverySourceAndSurviveWriting) {
    const std::vector<Board> boards = shipped_boards();

    EXPECT_GE(boards.size(), 5);
    for (const Board& board : boards) {
        const std::string text = board_text(board);
        EXPECT_THAT(text, testing::Not(HasSubstr(R"("source": "")")));
        EXPECT_EQ(board_text(parse_board(text, "copy")), text);
        EXPECT_EQ(load_board(board.name).description, board.description);
    }
}

TEST(Board, ErfCostsWhatIsStated) {
    for (const Board& board : shipped_boards()) {
        for (const OperatorCosts& of : {board.double_operators, board.narrow_operators}) {
            for (const auto part : {&Area::luts, &Area::dsps}) {
                EXPECT_EQ(of[6].*part,
                          of[3].*part + of[2].*part + 7 * of[0].*part + 6 * of[1].*part);
            }
        }
    }
}

TEST(Board, TakesTheRestFromItsBase) {
    const Board board = parse_board(
        "\xEF\xBB\xBF// A comment\r\n" +
            derived(R"("watts": 75, "double_operators": {"add": {"luts": 9, "dsps": 0.5}})"),
        "mine.json");

    EXPECT_EQ(board.watts, 75);
    EXPECT_EQ(board.megahertz, 300);
    EXPECT_EQ(board.double_operators[1].dsps, 0.5);
    EXPECT_EQ(board.double_operators[0].luts, 132);
}

TEST(Board, RefusesMistakesByName) {
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {derived(R"("wats": 75)"), R"(unknown key "wats" in the file. Did you mean 'watts'?)"},
        {derived(R"("watts": {"valeu": 75})"), R"(unknown key "valeu" in watts)"},
        {derived(R"("watts": {})"), "watts is missing"},
        {derived(R"("watts": "75 W")"), R"(watts is "75 W")"},
        {derived(R"("watts": 0)"), "watts is 0"},
        {derived(R"("watts": 1, "watts": 2)"), R"("watts" is given twice)"},
        {derived(R"("megahertz": 3e8)"), "megahertz is 300000000"},
        {derived(R"("megahertz": 1e999)"), "overflow"},
        {derived(R"("description": "\u001b[2J")"), "description is \"\\u001b[2J\""},
        {derived(R"("narrow_operators": {"erfc": {}})"), "Did you mean 'erf'?"},
        {derived(R"("narrow_operators": {"erf": {"luts": 5}})"),
         "narrow_operators.erf.dsps is missing"},
        {derived(R"("narrow_operators": [])"), "narrow_operators is an array"},
        {derived(R"("watts": )" + std::string(5000, '[')), "nested"},
        {derived("\n\"watts\": 7,5"), "line 2"},
        {board_head + "}", "megahertz is missing"},
        {board_head + R"(, "based_on": "u250"})", R"(based_on is "u250")"},
        {R"({"format": "wavelane-board", "version": 2, "new": 1})", "its version is 2"},
        {R"({"format": "wavelane-board", "version": 1})", "name is missing"},
        {"[1]", "not a board file"},
        {"", "not JSON"},
        {std::string(70'000, ' '), "at most 65536 bytes"}};
    for (const auto& mistake : mistakes) {
        EXPECT_THAT([&] { parse_board(mistake.first, "mine.json"); },
                    testing::ThrowsMessage<InputError>(testing::AllOf(
                        testing::StartsWith("mine.json: "), HasSubstr(mistake.second))));
    }
}

/// Of every split with up to 20 lanes for each kernel: the fastest, and of those the smallest.
std::optional<ByKernel<int>> try_all(const ByKernel<double>& work, const ByKernel<Area>& costs,
                                     Area budget) {
    std::optional<ByKernel<int>> best;
    std::pair least{HUGE_VAL, HUGE_VAL};
    for (int number = 0; number < 20 * 20 * 20; ++number) {
        const ByKernel<int> lanes{1 + number % 20, 1 + number / 20 % 20, 1 + number / 400};
        const Area area = area_of(lanes, costs);
        const std::pair merit{
            std::max({work[0] / lanes[0], work[1] / lanes[1], work[2] / lanes[2]}), area.luts};
        if (area.luts <= budget.luts && area.dsps <= budget.dsps && merit < least) {
            least = merit;
            best = lanes;
        }
    }
    return best;
}

TEST(Lanes, AreTheBestOfAllSplits) {
    std::mt19937 random(8);
    const auto draw = [&random](int least, int most) {
        return 1.0 * std::uniform_int_distribution(least, most)(random);
    };
    for (int trial = 0; trial < 60; ++trial) {
        const ByKernel<double> work{draw(1, 12), draw(1, 12), draw(1, 12)};
        const ByKernel<Area> costs{
            {{draw(10, 30), draw(0, 9)}, {draw(10, 30), draw(0, 9)}, {draw(10, 30), draw(0, 9)}}};
        const Area budget{draw(40, 200), draw(5, 60)};

        EXPECT_EQ(balance_units(work, costs, budget), try_all(work, costs, budget)) << trial;
    }
}

}  // namespace
}  // namespace wavelane::tools
