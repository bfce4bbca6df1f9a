#include "wavelane/amr.hpp"

#include <algorithm>
#include <cmath>

#include "amr/cases.hpp"
#include "mpi/ranks/world.hpp"

namespace wavelane::test {
namespace {

/// A small box that crosses the cube, so that blocks split ahead of it and merge behind it.
AmrOptions amr_crossing() {
    return {.cells = {4, 2, 6},
            .roots = {2, 1, 1},
            .num_refine = 3,
            .refine_freq = 1,
            .objects = {{1, 0, {0.1, 0.2, 0.8}, {0.35, 0.3, -0.3}, {0.02, 0.03, 0.02}}},
            .num_vars = 3,
            .stages_per_ts = 3,
            .num_tsteps = 2,
            .checksum_freq = 2};
}

/// Compares the meshes, the checksums and every cell of this rank with a run on one process.
AmrResult expect_amr_as_alone(const Device& device, const AmrOptions& options) {
    SCOPED_TRACE(device.info().id);
    const AmrResult alone = run_amr(Device::open("cpu", {.threads = 1}), options);

    AmrResult result = run_amr(device, options);

    const auto same_mesh = [](const AmrRegrid& a, const AmrRegrid& b) {
        return a.blocks == b.blocks && a.centre_sum == b.centre_sum;
    };
    EXPECT_TRUE(std::ranges::equal(result.regrids, alone.regrids, same_mesh));
    EXPECT_EQ(result.checksums, alone.checksums);
    EXPECT_LT(result.largest_change, 1e-13);
    const Offset cells = options.cells[0] * options.cells[1] * options.cells[2];
    const std::span<const int> owners = result.fields.owners();
    for (int variable = 0; variable < options.num_vars; ++variable) {
        const std::vector<double> all = alone.fields.values(variable);
        std::vector<double> expected;
        for (Offset cell = 0; cell < std::ssize(all); ++cell) {
            if (owners[cell / cells] == world().rank()) {
                expected.push_back(all[cell]);
            }
        }
        const auto is_close = [](double a, double b) { return std::abs(a / b - 1) < 1e-14; };
        EXPECT_TRUE(std::ranges::equal(result.fields.values(variable), expected, is_close));
    }
    EXPECT_NEAR(result.fields.moments(0)[3] / alone.fields.moments(0)[3], 1, 1e-13);
    return result;
}

TEST(AmrOnRanks, EveryBalancerGivesEvenSharesAndTheSameValues) {
    AmrOptions options = amr_crossing();
    for (const Device& device : rank_devices()) {
        for (const AmrBalancer balancer :
             {AmrBalancer::bisection, AmrBalancer::morton, AmrBalancer::hilbert}) {
            options.balancer = balancer;
            options.comm_vars = static_cast<int>(balancer);

            const AmrResult result = expect_amr_as_alone(device, options);

            for (const AmrRegrid& regrid : result.regrids) {
                EXPECT_LE(regrid.balance.most, regrid.balance.fewest + 1);
                EXPECT_GT(regrid.balance.moved, 0);
            }
        }
    }
}

TEST(AmrOnRanks, EveryScheduleAndStencilGivesTheSameValues) {
    AmrOptions adaptive = amr_crossing();
    adaptive.num_refine = 2;
    adaptive.num_tsteps = 1;
    adaptive.num_vars = 2;
    for (const auto& [schedule, host_copies] : {std::pair{AmrSchedule::all_blocks, false},
                                                {AmrSchedule::overlapped, false},
                                                {AmrSchedule::per_block, true},
                                                {AmrSchedule::per_variable, false},
                                                {AmrSchedule::per_variable, true}}) {
        SCOPED_TRACE(std::string(to_string(schedule)) + (host_copies ? " with copies" : ""));
        for (AmrOptions options : {adaptive, uniform_27()}) {
            options.schedule = schedule;
            options.host_copies = host_copies;
            for (const Device& device : rank_devices()) {
                expect_amr_as_alone(device, options);
            }
        }
    }
}

TEST(AmrOnRanks, TunedAndPortableKernelsReadTheGhostsOfAnyBlock) {
    std::vector<Device> devices = rank_devices();
    devices.push_back(Device::open("cpu", {.portable_kernels = true, .processes = world()}));
    AmrOptions options = amr_crossing();
    options.num_refine = 2;
    options.num_tsteps = 1;
    options.num_vars = 1;
    for (const std::array<int, 3>& cells : {std::array{2, 2, 2}, {10, 10, 10}, {2, 20, 18}}) {
        options.cells = cells;
        for (const Device& device : devices) {
            expect_amr_as_alone(device, options);
        }
    }
}

TEST(AmrOnRanks, RanksWithoutBlocksJoinInAndDropOut) {
    AmrOptions options = amr_crossing();
    options.roots = {1, 1, 1};
    options.num_refine = 2;
    options.objects = {{1, 0, {-0.5, 0.2, 0.2}, {0.7, 0, 0}, {0.02, 0.02, 0.02}}};
    options.num_tsteps = 4;
    for (const Device& device : rank_devices()) {
        const AmrResult result = expect_amr_as_alone(device, options);

        EXPECT_EQ(result.regrids.front().balance.fewest, 0);
        EXPECT_GT(result.regrids[1].balance.fewest, 0);
        EXPECT_EQ(result.regrids.back().balance.fewest, 0);
    }
}

TEST(AmrOnRanks, EachRankDrawsTheRandomValuesOfItsOwnRoots) {
    AmrOptions options{.cells = {16, 16, 16}, .roots = {3, 2, 2}, .num_vars = 3, .num_tsteps = 0};
    expect_amr_as_alone(rank_devices().front(), options);

    options.roots = {1, 2, 1};
    options.ranks = {world().size(), 1, 1};
    const AmrFields fields = expect_amr_as_alone(rank_devices().front(), options).fields;

    EXPECT_EQ(fields.values(0).front(), 1804289383 / 2147483647.0);
}

TEST(AmrOnRanks, BalancesAsMuchAsItIsTold) {
    const auto last_balance = [](const auto& change) {
        AmrOptions options = amr_crossing();
        options.num_refine = 4;
        options.num_tsteps = 1;
        options.num_vars = 1;
        change(options);
        const AmrResult result = expect_amr_as_alone(rank_devices().front(), options);
        return std::pair{result.regrids.back().balance, std::ssize(result.fields.blocks())};
    };

    const auto [never, blocks] = last_balance([](AmrOptions& options) { options.lb_opt = 0; });
    const AmrBalance usual = last_balance([](AmrOptions&) {}).first;
    const AmrBalance tolerant =
        last_balance([](AmrOptions& options) { options.inbalance = 1000; }).first;
    const AmrBalance limited =
        last_balance([](AmrOptions& options) { options.limit_move = 2; }).first;
    const AmrBalance eager = last_balance([](AmrOptions& options) {
                                 options.lb_opt = 2;
                                 options.change_dir = true;
                             }).first;

    EXPECT_EQ(never.moved, 0);
    EXPECT_GT(never.most, usual.most);
    EXPECT_EQ(tolerant.most, never.most);
    EXPECT_EQ(usual.most, (blocks + world().size() - 1) / world().size());
    EXPECT_GT(limited.most, usual.most);
    EXPECT_LT(limited.moved, usual.moved);
    EXPECT_EQ(eager.most, usual.most);
}

TEST(AmrOnRanks, AllowsMaxBlocksForEachRank) {
    AmrOptions options{.cells = {2, 2, 2}, .roots = {5, world().size(), 1}, .num_tsteps = 0};
    options.max_blocks = 5;
    EXPECT_NO_THROW(run_amr(rank_devices().front(), options));

    options.max_blocks = 4;
    EXPECT_THROW(run_amr(rank_devices().front(), options), InputError);
}

TEST(AmrOnRanks, ASweepSendsOnlyTheFacesThatItNeeds) {
    // Slabs of 2 x 2 blocks, whose faces across x have 4 x 6 cells.
    AmrOptions options{.cells = {2, 4, 6},
                       .roots = {1, 2, 2},
                       .ranks = {world().size(), 1, 1},
                       .num_refine = 0,
                       .num_vars = 5,
                       .stages_per_ts = 10};
    const auto traffic_of = [&options](int steps) {
        options.num_tsteps = steps;
        const Traffic before = world_communicator().traffic();
        run_amr(rank_devices().front(), options);
        const Traffic after = world_communicator().traffic();
        return Traffic{after.messages - before.messages, after.bytes - before.bytes,
                       after.collectives - before.collectives};
    };
    const int sides = world().rank() == 0 || world().rank() == world().size() - 1 ? 1 : 2;
    for (const int stencil : {7, 27}) {
        options.stencil = stencil;

        const Traffic traffic = traffic_of(3);

        EXPECT_EQ(traffic.messages, 30 * sides);
        EXPECT_EQ(traffic.bytes, 30 * sides * 4 * 24 * 5 * 8);
        EXPECT_EQ(traffic.collectives, traffic_of(1).collectives);
    }
}

}  // namespace
}  // namespace wavelane::test
