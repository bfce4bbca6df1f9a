#include "workloads/amr/partition.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "workloads/amr/mesh.hpp"
#include "workloads/amr/random.hpp"

namespace wavelane::test {
namespace {

/// The 512 blocks of a uniform mesh, in Morton order.
std::vector<AmrBlock> eight_cubed(AmrOptions& options) {
    options.num_refine = 3;
    options.uniform_refine = true;
    amr::Mesh mesh(options, [](double /*blocks*/) {});
    mesh.regrid({}, options.num_refine);
    return {mesh.blocks().begin(), mesh.blocks().end()};
}

TEST(AmrPartition, TheHilbertCurveStepsFromEachBlockToANeighbour) {
    AmrOptions options{.balancer = AmrBalancer::hilbert};
    const std::vector<AmrBlock> blocks = eight_cubed(options);

    const amr::Owners owners = amr::partition(blocks, options, 512);

    std::vector<std::array<int, 3>> curve(512);
    for (int block = 0; block < 512; ++block) {
        curve[owners[block]] = blocks[block].place;
    }
    for (int step = 1; step < 512; ++step) {
        int distance = 0;
        for (int axis = 0; axis < 3; ++axis) {
            distance += std::abs(curve[step][axis] - curve[step - 1][axis]);
        }
        EXPECT_EQ(distance, 1) << step;
    }
}

TEST(AmrPartition, TheMortonCurveFollowsTheOctree) {
    AmrOptions options{.balancer = AmrBalancer::morton};
    const std::vector<AmrBlock> blocks = eight_cubed(options);
    amr::Owners expected(512);
    std::iota(expected.begin(), expected.end(), 0);

    EXPECT_EQ(amr::partition(blocks, options, 512), expected);
}

TEST(AmrPartition, BisectionCutsAUniformMeshIntoBoxes) {
    AmrOptions options;
    const std::vector<AmrBlock> blocks = eight_cubed(options);

    const amr::Owners owners = amr::partition(blocks, options, 16);

    for (int block = 0; block < 512; ++block) {
        const auto [x, y, z] = blocks[block].place;
        EXPECT_EQ(owners[block], x / 4 * 8 + y / 4 * 4 + z / 4 * 2 + x / 2 % 2);
    }
}

TEST(AmrPartition, BisectionMayTurnToTheLongestSide) {
    AmrOptions options;
    std::vector<AmrBlock> blocks = eight_cubed(options);
    std::erase_if(blocks,
                  [](const AmrBlock& block) { return block.place[0] + block.place[1] > 1; });
    options.change_dir = true;

    const amr::Owners owners = amr::partition(blocks, options, 2);

    for (std::size_t block = 0; block < blocks.size(); ++block) {
        EXPECT_EQ(owners[block], blocks[block].place[2] / 4);
    }
}

TEST(AmrPartition, ALimitShrinksEveryFlowAlike) {
    const amr::Owners wanted{0, 0, 1, 1, 2, 2, 2, 2};

    EXPECT_EQ(amr::approach(amr::Owners(8), wanted, 3), (amr::Owners{0, 0, 1, 0, 2, 2, 0, 0}));
    EXPECT_EQ(amr::approach(amr::Owners(8), wanted, 6), wanted);
}

TEST(AmrRandom, SkipsToTheNumberThatDrawingWouldReach) {
    srandom(1);
    amr::GlibcRandom skipping;
    for (const int gap : {0, 5, 32768, 1000003}) {
        for (int drawn = 0; drawn < gap; ++drawn) {
            random();
        }
        skipping.skip(gap);
        for (int drawn = 0; drawn < 40; ++drawn) {
            EXPECT_EQ(skipping.next(), random()) << gap;
        }
    }
}

}  // namespace
}  // namespace wavelane::test
