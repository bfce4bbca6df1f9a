#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "support/devices.hpp"
#include "wavelane/wavelane.hpp"

namespace wavelane::test {
namespace {

using std::numbers::pi;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;
using testing::ThrowsMessage;

std::vector<double> random_field(Index side) {
    std::mt19937 engine(side);
    std::uniform_real_distribution<double> draw(-1, 1);
    std::vector<double> field(std::size_t{1} * side * side);
    std::ranges::generate(field, [&] { return draw(engine); });
    return field;
}

std::vector<double> plain_loop(std::vector<double> field, Index side, double r, int steps) {
    std::vector<double> next(field.size());
    for (int step = 0; step < steps; ++step) {
        const double* u = field.data();
        for (Index i = 0; i < side * side; ++i) {
            next[i] = (1 - 4 * r) * u[i] + r * (i % side + 1 < side ? u[i + 1] : 0) +
                      r * (i % side > 0 ? u[i - 1] : 0) +
                      r * (i + side < side * side ? u[i + side] : 0) +
                      r * (i >= side ? u[i - side] : 0);
        }
        field.swap(next);
    }
    return field;
}

double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
    double largest = a.size() == b.size() ? 0 : INFINITY;
    for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
        const double difference = std::abs(a[i] - b[i]);
        largest = difference <= largest || std::isnan(largest) ? largest : difference;
    }
    return largest;
}

/// A bar of two materials from x = 0 to 1, as a strip of triangles, and one node that no cell uses.
Mesh two_part_bar(Index lengths) {
    Mesh mesh{.groups = {{"left", 1, 1, {0, 1}},
                         {"right", 2, 1, {2 * lengths, 2 * lengths + 1}},
                         {"soft", 1, 2}}};
    for (Index k = 0; k <= lengths; ++k) {
        mesh.points.insert(mesh.points.end(), {1.0 * k / lengths, 0, 0, 1.0 * k / lengths, 0.1, 0});
    }
    mesh.points.insert(mesh.points.end(), {5, 5, 0});
    for (Index k = 0; k < 2 * lengths; ++k) {
        mesh.corners.insert(mesh.corners.end(), {k, k + 1, k + 2});
        if (k < lengths) {
            mesh.groups[2].cells.push_back(k);
        }
    }
    return mesh;
}

class Heat : public OnEveryDevice {};

TEST_P(Heat, GivesTheErrorsOfTheOriginal) {
    const std::vector<std::tuple<Index, int, double>> table{
        {1, 1, 1.869600e-7},    {4, 2, 8.011288e-8},      {10, 10, 3.679691e-8},
        {16, 4, 2.384656e-8},   {32, 1, 1.228737e-8},     {50, 50, 7.957052e-9},
        {100, 10, 4.015884e-9}, {100, 1000, 4.015623e-9}, {200, 10, 2.014092e-9},
        {256, 100, 1.578504e-9}};
    for (const auto& [side, steps, error] : table) {
        EXPECT_NEAR(solve_heat(device(), {.side = side}, {.steps = steps}).error_l2.value(), error,
                    1e-3 * error)
            << side << " " << steps;
    }
}

TEST_P(Heat, LargeGridsGiveTheClosedForm) {
    EXPECT_NEAR(solve_heat(device(), {.side = 500}).error_l2.value(), 7.979199e-10, 1e-12);
    EXPECT_NEAR(solve_heat(device(), {}).error_l2.value(), 3.810887e-10, 1e-12);
}

TEST_P(Heat, ARandomFieldMatchesAPlainLoop) {
    std::vector<std::pair<Index, int>> cases{{1, 3},    {2, 1},    {7, 2},    {8, 29},
                                             {104, 24}, {113, 53}, {257, 37}, {821, 5}};
    for (int steps = 3; steps <= 12; ++steps) {
        cases.emplace_back(120 + steps, 3 * steps);
    }
    for (const auto& [side, steps] : cases) {
        const std::vector<double> initial = random_field(side);
        const std::vector<double> expected = plain_loop(initial, side, 0.21, steps);
        for (const bool unstructured : {false, true}) {
            const HeatResult result = solve_heat(
                device(),
                {.side = side, .r = 0.21, .initial = initial, .unstructured = unstructured},
                {.steps = steps});
            EXPECT_LE(largest_difference(result.field, expected), 1e-13)
                << side << " " << steps << " " << unstructured;
            EXPECT_EQ(result.highest, std::ranges::max(result.field));
        }
    }
}

TEST_P(Heat, ShufflingChangesNoBit) {
    // The larger is scattered enough to be renumbered.
    for (const Index side : {19, 203}) {
        const std::vector<double> initial = random_field(side);
        HeatGrid grid{.side = side, .r = 0.2, .initial = initial, .unstructured = true};
        const std::vector<double> unshuffled = solve_heat(device(), grid, {.steps = 7}).field;
        for (const double shuffle : {0.5, 1.0, 2.0, 0.0}) {
            grid.shuffle = shuffle;
            grid.full_shuffle = shuffle == 0;
            for (const bool reorder : {false, true}) {
                EXPECT_TRUE(solve_heat(device(), grid, {.steps = 7, .reorder = reorder}).field ==
                            unshuffled)
                    << side << " " << shuffle << " " << reorder;
            }
        }
    }
}

TEST_P(Heat, ImplicitStepsDampAModeByBackwardEulersFactor) {
    constexpr Index side = 40;
    constexpr double r = 30;
    const double factor = 1 / (1 + 8 * r * std::pow(std::sin(pi / (2 * (side + 1))), 2));
    const HeatResult result =
        solve_heat(device(), {.side = side, .r = r}, {.steps = 3, .implicit = true});
    EXPECT_EQ(result.failure, "");
    EXPECT_NEAR(result.field[side + 19],
                std::pow(factor, 3) * std::sin(20 * pi / 41) * std::sin(2 * pi / 41), 1e-8);
}

TEST_P(Heat, TwoMaterialsReachTheirSteadyState) {
    const Mesh mesh = two_part_bar(4);
    const Conduction conduction{.conductivity = {{"SOFT", 1}, {"", 3}},
                                .fixed = {{"left", 300}, {"2", 308}},
                                .end_time = 2,
                                .initial_temperature = 290};
    const std::vector<double> steady{300, 300, 303, 303, 306, 306, 307, 307, 308, 308, 290};
    EXPECT_THAT(solve_heat(device(), mesh, conduction).field, Pointwise(DoubleNear(1e-9), steady));
    EXPECT_THAT(solve_heat(device(), mesh, conduction, {.steps = 30, .implicit = true}).field,
                Pointwise(DoubleNear(1e-7), steady));
}

WAVELANE_TEST_ON_EVERY_DEVICE(Heat);

TEST(HeatOnAMesh, RenumberingKeepsTheResult) {
    Mesh mesh = two_part_bar(60'000);
    std::vector<Index> places(mesh.nodes());
    std::iota(places.begin(), places.end(), 0);
    std::ranges::shuffle(places, std::mt19937(1));
    const std::vector<double> points = mesh.points;
    std::vector<double> initial(places.size());
    for (Index node = 0; node < mesh.nodes(); ++node) {
        std::copy_n(&points[3 * node], 3, &mesh.points[3 * places[node]]);
        initial[node] = node % 7;
    }
    std::ranges::transform(mesh.corners, mesh.corners.begin(),
                           [&](Index node) { return places[node]; });
    const Conduction conduction{.end_time = 5e-10, .initial = initial};
    const Device cpu = Device::open("cpu");

    const std::vector<double> kept = solve_heat(cpu, mesh, conduction, {.reorder = false}).field;

    EXPECT_GT(largest_difference(kept, initial), 1);
    EXPECT_LE(largest_difference(solve_heat(cpu, mesh, conduction).field, kept), 1e-13);
}

TEST(HeatOnAMesh, AnInsulatedBodyKeepsItsHeat) {
    const Mesh mesh = two_part_bar(2);
    const std::vector<double> initial{8, 8, 0, 0, 0, 0, 0};
    // The first two nodes hold a quarter of the bar, at a capacity of 3 against a mean of 2.
    const Conduction conduction{
        .capacity = {{"", 1}, {"soft", 3}}, .end_time = 10, .initial = initial};
    EXPECT_NEAR(solve_heat(Device::open("cpu"), mesh, conduction).field[5], 3, 1e-9);
}

TEST(HeatOnAMesh, DefaultStepsDampTheRoughestMode) {
    const Mesh mesh{.points = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0}, .corners = {0, 1, 2, 1, 2, 3}};
    const std::vector<double> initial{1, 0, 0, 0};
    EXPECT_GE(solve_heat(Device::open("cpu"), mesh, {.end_time = 0.2, .initial = initial}).field[0],
              0.3);
}

TEST(HeatOnAMesh, ImplicitStepsSurviveRoundingAndUnderflow) {
    const Device cpu = Device::open("cpu");
    const Conduction contrast{
        .conductivity = {{"soft", 0.03}, {"", 400}}, .fixed = {{"left", 20}}, .end_time = 1000};
    const HeatResult warmed =
        solve_heat(cpu, two_part_bar(400), contrast, {.steps = 20, .implicit = true});
    EXPECT_EQ(warmed.failure, "");
    EXPECT_NEAR(warmed.lowest, 20, 1e-6);
    const HeatResult cooled =
        solve_heat(cpu, {.side = 20, .end_time = 1e12}, {.steps = 100, .implicit = true});
    EXPECT_EQ(cooled.failure, "");
    EXPECT_EQ(cooled.steps, 100);
    EXPECT_LT(cooled.highest, 1e-250);
}

TEST(HeatOnAMesh, PiecesThatDoNotTouchGetAWarning) {
    Mesh mesh = two_part_bar(3);
    mesh.groups.clear();
    std::string warnings;
    const HeatOptions options{.on_warning = [&](const std::string& text) { warnings += text; }};
    solve_heat(Device::open("cpu"), mesh, {}, options);
    EXPECT_EQ(warnings, "");
    mesh.corners = {0, 1, 2, 4, 5, 6};
    solve_heat(Device::open("cpu"), mesh, {}, options);
    EXPECT_THAT(warnings, HasSubstr("in 2 pieces"));
}

TEST(HeatOnAMesh, MistakesAreNamed) {
    const Device cpu = Device::open("cpu");
    Mesh mesh = two_part_bar(2);
    const auto expect_refusal = [&](const Conduction& conduction, const char* message) {
        EXPECT_THAT([&] { solve_heat(cpu, mesh, conduction); },
                    ThrowsMessage<InputError>(HasSubstr(message)));
    };
    expect_refusal({.conductivity = {{"soft", 2}}}, "2 cells have no conductivity");
    expect_refusal({.conductivity = {{"left", 2}}},
                   "no physical group 'left' of cells; it has 1 'soft' (2D)");
    expect_refusal({.conductivity = {{"", -2}}}, "above zero");
    expect_refusal({.fixed = {{"left", NAN}}}, "finite");
    expect_refusal({.end_time = 1e12}, "take implicit steps");
    mesh.groups[2].nodes = {6};
    expect_refusal({.fixed = {{"soft", 0}}}, "touches no cell");
    expect_refusal({.fixed = {{"1", 0}}}, "could be 1 'left' (1D) or 1 'soft' (2D)");
    mesh.corners[1] = 4;
    expect_refusal({}, "is flat");
    mesh.corners[1] = 7;
    expect_refusal({}, "names node 7, but has 7");
}

}  // namespace
}  // namespace wavelane::test
