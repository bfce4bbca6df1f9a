#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <random>

#include "amr/cases.hpp"
#include "amr/plain_amr.hpp"
#include "support/devices.hpp"
#include "wavelane/error.hpp"
#include "workloads/amr/objects.hpp"

namespace wavelane::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// A small box that crosses the cube, so that blocks split ahead of it and merge behind it.
AmrOptions crossing_box(std::array<int, 3> cells, int variables = 3) {
    return {.cells = cells,
            .roots = {2, 1, 1},
            .num_refine = 2,
            .refine_freq = 1,
            .objects = {{1, 0, {0.1, 0.2, 0.8}, {0.35, 0.3, -0.3}, {0.02, 0.03, 0.02}}},
            .num_vars = variables,
            .stages_per_ts = 3,
            .num_tsteps = 2,
            .checksum_freq = 2};
}

double largest_departure(const AmrFields& fields, int variable, const PlainAmr& plain) {
    const std::vector<double> values = fields.values(variable);
    const double* value = values.data();
    double largest = 0;
    for (const AmrBlock& block : fields.blocks()) {
        for (const double expected : plain.blocks.at({block.level, block.place})) {
            const double departure = std::abs(*value++ / expected - 1);
            largest = departure <= largest ? largest : departure;
            if (std::isnan(departure)) {
                return departure;
            }
        }
    }
    return largest;
}

class Amr : public OnEveryDevice {
protected:
    /// Compares the last variable, cell by cell. Plain runs are slow, so each is kept by its name.
    static void expect_plain_result(const std::string& name, const AmrOptions& options) {
        static std::map<std::string, PlainAmr> known;
        const int last = options.num_vars - 1;
        const PlainAmr& plain = known.try_emplace(name, options, last).first->second;

        const AmrResult result = run_amr(device(), options);

        ASSERT_EQ(result.fields.blocks().size(), plain.blocks.size()) << name;
        EXPECT_LT(largest_departure(result.fields, last, plain), 1e-13) << name;
        EXPECT_GT(result.checksums, 0) << name;
        EXPECT_LT(result.largest_change, 1e-13) << name;
    }
};
WAVELANE_TEST_ON_EVERY_DEVICE(Amr);

TEST_P(Amr, MatchesThePlainMethodForAnyBlockSize) {
    for (const std::array<int, 3>& cells :
         {std::array{2, 2, 2}, {4, 2, 6}, {2, 6, 10}, {12, 2, 4}, {2, 4, 16}, {2, 2, 14}}) {
        expect_plain_result(testing::PrintToString(cells), crossing_box(cells));
    }
}

TEST_P(Amr, TakesBlocksThatAreLargerThanOnChipMemory) {
    AmrOptions options = crossing_box({2, 36, 32}, 1);
    options.num_refine = 1;
    options.num_tsteps = 1;
    options.stages_per_ts = 2;

    expect_plain_result("large", options);
}

TEST_P(Amr, MatchesThePlainMethodOnRandomProblems) {
    std::mt19937 random(5);
    const auto whole = [&random](int most) { return static_cast<int>(random() % most) + 1; };
    const auto triple = [&whole](double low, double high) {
        const auto number = [&] { return low + (high - low) * whole(997) / 997; };
        return std::array{number(), number(), number()};
    };
    for (int trial = 0; trial < 4; ++trial) {
        AmrOptions options = crossing_box({2 * whole(2), 2 * whole(2), 2 * whole(2)});
        options.roots = {whole(3), whole(2), whole(2)};
        options.num_vars = whole(5);
        options.num_refine = whole(3);
        options.stages_per_ts = whole(2);
        options.objects = {{1, 0, triple(0, 1), triple(-0.2, 0.2), triple(0, 0.03)},
                           {1, 0, triple(0, 1), triple(-0.2, 0.2), triple(0, 0.03)}};

        expect_plain_result("random " + std::to_string(trial), options);
    }
}

TEST_P(Amr, TakesTheMeanOf27CellsOnAUniformMesh) {
    expect_plain_result("27", uniform_27());
}

TEST_P(Amr, GivesTheSameValuesOnEverySchedule) {
    for (const auto& [schedule, host_copies] : {std::pair{AmrSchedule::overlapped, false},
                                                {AmrSchedule::per_block, false},
                                                {AmrSchedule::per_block, true},
                                                {AmrSchedule::per_variable, false},
                                                {AmrSchedule::per_variable, true}}) {
        SCOPED_TRACE(std::string(to_string(schedule)) + (host_copies ? " with copies" : ""));
        AmrOptions adaptive = crossing_box({4, 2, 6}, 2);
        adaptive.num_tsteps = 1;
        for (AmrOptions options : {adaptive, uniform_27()}) {
            options.schedule = schedule;
            options.host_copies = host_copies;

            expect_plain_result(options.stencil == 27 ? "27" : "one step", options);
        }
    }
}

TEST_P(Amr, LeavesTheFieldsOnTheDevice) {
    const AmrOptions options = crossing_box({10, 10, 10});
    const std::size_t root_bytes = sizeof(double) * 2 * 1000 * options.num_vars;
    const std::size_t before = executor().copied_bytes();

    const AmrResult result = run_amr(device(), options);

    const std::size_t one_variable = sizeof(double) * 1000 * result.fields.blocks().size();
    EXPECT_LT(executor().copied_bytes() - before - root_bytes, one_variable / 10);
}

TEST_P(Amr, AgreesWithTheCpuOnALargerMeshAndRepeatsItsBits) {
    AmrOptions options = crossing_box({10, 10, 10}, 9);
    options.num_refine = 3;
    const AmrResult expected = run_amr(Device::open("cpu", {.threads = 1}), options);

    const AmrResult first = run_amr(device(), options);
    const AmrResult second = run_amr(device(), options);

    EXPECT_EQ(first.largest_change, second.largest_change);
    EXPECT_TRUE(first.fields.values(8) == second.fields.values(8));
    for (const int variable : {0, 4, 8}) {
        EXPECT_NEAR(first.fields.moments(variable)[1] / expected.fields.moments(variable)[1], 1,
                    1e-13);
    }
}

TEST_P(Amr, AgreesWithThePortableKernelsOnEveryCube) {
    const Device portable = Device::open("cpu", {.portable_kernels = true});
    for (int side = 4; side <= 16; side += 2) {
        AmrOptions options = crossing_box({side, side, side}, 1);
        options.num_tsteps = 1;
        const std::vector<double> expected = run_amr(portable, options).fields.values(0);
        for (const AmrSchedule schedule : {AmrSchedule::all_blocks, AmrSchedule::overlapped}) {
            options.schedule = schedule;

            const AmrResult result = run_amr(device(), options);

            const auto is_close = [](double a, double b) { return std::abs(a / b - 1) < 1e-14; };
            const std::vector<double> values = result.fields.values(0);
            EXPECT_TRUE(std::equal(values.begin(), values.end(), expected.begin(), is_close))
                << side;
            EXPECT_LT(result.largest_change, 1e-13) << side;
        }
    }
}

TEST(AmrRun, GivesTheSameValuesOverLongRunsOfStagesOnAnyThreads) {
    AmrOptions options = crossing_box({16, 16, 16}, 2);
    options.num_refine = 4;
    options.num_tsteps = 1;
    options.stages_per_ts = 17;
    options.schedule = AmrSchedule::overlapped;
    const AmrFields expected = run_amr(Device::open("cpu"), options).fields;
    options.schedule = AmrSchedule::all_blocks;

    for (const int threads : {1, 3}) {
        const AmrResult result = run_amr(Device::open("cpu", {.threads = threads}), options);

        EXPECT_TRUE(result.fields.values(1) == expected.values(1)) << threads;
        EXPECT_LT(result.largest_change, 1e-13);
    }
}

TEST(AmrRun, LaunchesAsTheScheduleSays) {
    AmrOptions options{.cells = {2, 2, 2}, .roots = {3, 1, 1}, .num_vars = 5, .num_tsteps = 1};
    const auto launches = [&options](AmrSchedule schedule) {
        options.schedule = schedule;
        const Device device = Device::open("cpu", {.profile = true});
        run_amr(device, options);
        std::int64_t calls = 0;
        for (const KernelProfile& kernel : device.profile()) {
            calls += kernel.name == "amr sweep" || kernel.name == "amr stages" ? kernel.calls : 0;
        }
        return calls;
    };

    EXPECT_EQ(launches(AmrSchedule::per_variable), 20 * 3 * 5);
    EXPECT_EQ(launches(AmrSchedule::per_block), 20 * 3);
    EXPECT_EQ(launches(AmrSchedule::overlapped), 20 * 3);
    EXPECT_EQ(launches(AmrSchedule::all_blocks), 1);
}

TEST(AmrRun, ChecksTheRightStagesAcrossBatchesOfStages) {
    const AmrOptions options{.cells = {2, 2, 2},
                             .num_vars = 2,
                             .stages_per_ts = 1100,
                             .num_tsteps = 2,
                             .checksum_freq = 525};
    std::vector<std::array<int, 3>> checked;
    const auto note = [&checked](const AmrChecksum& checksum) {
        if (checksum.variable == 1) {
            checked.push_back({checksum.step, checksum.stage, checksum.change < 1e-12});
        }
    };

    const AmrResult result = run_amr(Device::open("cpu"), options, {.on_checksum = note});

    const std::vector<std::array<int, 3>> expected{{1, 0, 1}, {1, 525, 1}, {1, 1050, 1},
                                                   {2, 0, 1}, {2, 525, 1}, {2, 1050, 1}};
    EXPECT_EQ(checked, expected);
    EXPECT_EQ(result.updates, 8 * 2 * 2200);
}

TEST(AmrRun, StartsTheRandomValuesAfreshOnEachRank) {
    const AmrOptions options{
        .cells = {2, 2, 2}, .ranks = {1, 2, 1}, .num_vars = 1, .num_tsteps = 0};

    const std::vector<double> values = run_amr(Device::open("cpu"), options).fields.values(0);

    EXPECT_EQ(values[0], 1804289383 / 2147483647.0);
    EXPECT_EQ(values[1], 846930886 / 2147483647.0);
    EXPECT_EQ(values[8], values[0]);
}

TEST(AmrRun, FillsMoreRootsThanTheHostStagesAtOnce) {
    for (const int side : {40, 104}) {
        const AmrOptions options{.cells = {side, side, side},
                                 .roots = {side == 40 ? 17 : 2, 1, 1},
                                 .num_vars = 2,
                                 .num_tsteps = 0};
        srandom(1);
        double last = 0;
        for (int cell = 0; cell < 2 * options.roots[0] * side * side * side; ++cell) {
            last = static_cast<double>(random()) / 2147483647;
        }

        EXPECT_EQ(run_amr(Device::open("cpu"), options).fields.values(1).back(), last);
    }
}

TEST(AmrRun, EndsAtTheGivenTime) {
    // A finest cell is 1/16 wide, so a step is 1/32 over the speed.
    AmrOptions options{.cells = {4, 4, 4},
                       .num_refine = 2,
                       .objects = {{3, 1, {0.5, 0.5, 0.5}, {0, 0.25, 0}, {0.1, 0.1, 0.1}}},
                       .num_vars = 1,
                       .stages_per_ts = 1,
                       .time = 1.3};

    EXPECT_EQ(run_amr(Device::open("cpu"), options).steps, 11);
    options.num_tsteps = 3;
    EXPECT_EQ(run_amr(Device::open("cpu"), options).steps, 3);
}

TEST(AmrRun, RefusesAMeshBeyondItsLimitOrAVariableThatIsNotThere) {
    const Device device = Device::open("cpu");
    AmrOptions options = crossing_box({2, 2, 2});
    const AmrFields fields = run_amr(device, options).fields;
    options.max_blocks = 10;

    EXPECT_THAT([&] { run_amr(device, options); },
                ThrowsMessage<InputError>(HasSubstr("max_blocks allows 10")));
    EXPECT_THAT([&] { return fields.values(3); },
                ThrowsMessage<InputError>(HasSubstr("from 0 to 2")));
}

TEST(AmrObjects, TouchTheBoxesThatTheirShapesMeet) {
    const auto types_touching = [](std::array<double, 3> centre) {
        const auto [x, y, z] = centre;
        const amr::Box box{{x - 0.02, y - 0.02, z - 0.02}, {x + 0.02, y + 0.02, z + 0.02}};
        std::vector<int> types;
        for (int type = 0; type < 30; ++type) {
            if (amr::is_object_type(type) &&
                amr::touches({type, 0, {0.5, 0.5, 0.5}, {}, {0.3, 0.3, 0.3}}, box)) {
                types.push_back(type);
            }
        }
        return types;
    };

    EXPECT_EQ(types_touching({0.6, 0.4, 0.6}), (std::vector{1, 3, 5, 11, 13, 21, 23, 25}));
    EXPECT_EQ(types_touching({0.2, 0.55, 0.45}),
              (std::vector{0, 1, 2, 3, 6, 7, 8, 9, 14, 15, 20, 21, 22, 23, 24, 25}));
    EXPECT_EQ(types_touching({0.5, 0.76, 0.76}), (std::vector{1, 23, 25}));
    EXPECT_EQ(types_touching({0.9, 0.5, 0.5}), std::vector<int>{});
}

TEST(AmrObjects, BounceByTheirCentreOrTheirEdge) {
    const auto after_a_step = [](int bounce) {
        AmrObject object{
            3, bounce, {0.875, 0.5, 0.5}, {0.25, 0, 0}, {0.125, 0.1, 0.1}, {0.125, 0, 0}};
        amr::move(object, 1);
        return std::pair{object.centre[0], object.velocity[0]};
    };

    EXPECT_EQ(after_a_step(0), std::pair(1.125, 0.25));
    EXPECT_EQ(after_a_step(1), std::pair(0.875, -0.25));
    EXPECT_EQ(after_a_step(2), std::pair(0.75, -0.25));
}

}  // namespace
}  // namespace wavelane::test
