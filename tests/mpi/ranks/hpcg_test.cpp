#include <cmath>
#include <map>

#include "hpcg/serial_level.hpp"
#include "mpi/ranks/world.hpp"
#include "wavelane/hpcg.hpp"
#include "workloads/hpcg/coloured_system.hpp"
#include "workloads/hpcg/options.hpp"

namespace wavelane::test {
namespace {

TEST(HpcgOnRanks, IsValidAndMatchesTheReferenceCode) {
    // ‖b‖ and the scaled residuals of iterations 1 and 10, by HPCG 3.1 on so many ranks.
    const std::map<int, std::array<double, 3>> recorded{
        {2, {472.1440458165283, 0.1864566379536271, 3.861718424606639e-06}},
        {3, {556.6830336915255, 0.19125204248350272, 1.43615020459863e-05}},
        {8, {722.0027700777886, 0.19667135296390392, 0.0004380505636075804}}};
    if (!recorded.contains(world().size())) {
        GTEST_SKIP() << "no residuals are recorded for so many ranks";
    }
    const auto [initial, first, tenth] = recorded.at(world().size());
    for (const Device& device : rank_devices()) {
        SCOPED_TRACE(device.info().id);

        const HpcgResult result = run_hpcg(device, {.grid = {16, 16, 16}});

        EXPECT_TRUE(result.valid());
        EXPECT_EQ(result.grid.rows(), 16 * 16 * 16 * world().size());
        EXPECT_NEAR(result.initial_residual / initial, 1, 1e-10);
        EXPECT_NEAR(result.reference_history.at(1) / first, 1, 1e-10);
        EXPECT_NEAR(result.reference_history.at(10) / tenth, 1, 1e-10);
        EXPECT_LE(result.iterations, 60);
        EXPECT_LT(result.largest_error, 1e-8);
        EXPECT_EQ(world().largest(result.gflops), result.gflops);
    }
}

TEST(HpcgOnRanks, TheOptimisedCycleMatchesASerialOne) {
    constexpr HpcgGrid box{24, 16, 16};
    const auto [x, y, z] = hpcg::arrange(world().size(), {}).value();
    const HpcgGrid grid{box.nx * x, box.ny * y, box.nz * z};
    const SerialLevel serial(grid, box);
    std::vector<double> b(grid.rows());
    for (Index i = 0; i < grid.rows(); ++i) {
        b[i] = std::sin(0.001 * i * i) + 0.5;
    }
    std::vector<double> whole = world().rank() == 0 ? serial.cycle(b, 4) : b;
    world_communicator().broadcast(whole);
    const auto expected = serial.in_colour_order(whole, world().rank());
    for (const Device& device : rank_devices()) {
        device::Executor& executor = device::executor_of(device);
        hpcg::ColouredCycle cycle(
            {executor, world_communicator()},
            hpcg::generate_problem(executor.builder(), box, {{x, y, z}, world().rank()}));
        const device::Buffer<double> own_b(executor, serial.in_colour_order(b, world().rank()));
        const device::Buffer<double> z_of_b(executor, box.rows());

        // The second call must not see anything of the first.
        cycle.apply(own_b.data(), z_of_b.data());
        cycle.apply(own_b.data(), z_of_b.data());

        EXPECT_THAT(device::to_host(executor, z_of_b.data(), box.rows()),
                    testing::Pointwise(testing::DoubleNear(1e-12), expected))
            << device.info().id;
    }
}

TEST(HpcgOnRanks, EveryRankRefusesWhatOneCannotRun) {
    const Device& cpu = rank_devices().front();
    const bool last = world().rank() + 1 == world().size();
    EXPECT_THROW(run_hpcg(cpu, {.grid = {last ? 17 : 16, 16, 16}}), InputError);
    EXPECT_THROW(run_hpcg(cpu, {.grid = {last ? 24 : 16, 16, 16}}), InputError);
    EXPECT_THROW(run_hpcg(cpu, {.grid = {16, 16, 16}, .process_grid = {1, 1, 1}}), InputError);
}

}  // namespace
}  // namespace wavelane::test
