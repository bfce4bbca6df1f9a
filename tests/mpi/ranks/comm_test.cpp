#include <numeric>

#include "comm/halo.hpp"
#include "mpi/ranks/world.hpp"

namespace wavelane::test {
namespace {

TEST(Communicator, ReducesAndGathers) {
    const comm::Communicator& comm = world_communicator();
    const int ranks = comm.size();
    ASSERT_GT(ranks, 1);
    EXPECT_EQ(comm.sum(comm.rank() + 1), ranks * (ranks + 1) / 2);
    EXPECT_EQ(comm.largest(0.5 * comm.rank()), 0.5 * (ranks - 1));
    EXPECT_EQ(comm.smallest(std::int64_t{1} << (40 + comm.rank())), std::int64_t{1} << 40);

    std::vector<int> expected;
    for (int rank = 0; rank < ranks; ++rank) {
        expected.insert(expected.end(), rank, rank);
    }
    const std::vector<int> mine(comm.rank(), comm.rank());
    EXPECT_EQ(comm.concatenate(std::span(mine)), expected);
    std::vector<int> collected;
    comm.collect(std::span(mine), [&](std::span<const int> list) {
        collected.insert(collected.end(), list.begin(), list.end());
    });
    EXPECT_EQ(collected, comm.rank() == 0 ? expected : std::vector<int>());
}

TEST(Communicator, ThrowsOneRanksErrorOnAll) {
    const auto fail_on_the_last = [] {
        if (world().rank() + 1 == world().size()) {
            throw InputError("row 7 is wrong");
        }
    };
    EXPECT_THAT([&] { world().together(fail_on_the_last); },
                testing::ThrowsMessage<InputError>(testing::StrEq("row 7 is wrong")));
}

TEST(Communicator, CutsAShuffledRingIntoArcs) {
    const comm::Communicator& comm = world_communicator();
    constexpr GlobalIndex vertices = 1201;
    constexpr GlobalIndex step = 500;
    const auto ownership = comm::Ownership::even(vertices, comm.size());
    std::vector<GlobalIndex> offsets{0};
    std::vector<GlobalIndex> neighbours;
    for (GlobalIndex v = ownership.first(comm.rank()); v < ownership.end(comm.rank()); ++v) {
        neighbours.insert(neighbours.end(),
                          {(v + step) % vertices, (v + vertices - step) % vertices});
        offsets.push_back(std::ssize(neighbours));
    }

    const std::vector<int> mine = comm.partition({offsets, neighbours}, comm.size());

    const std::vector<int> parts = comm.concatenate(std::span(mine));
    int cut = 0;
    for (GlobalIndex v = 0; v < vertices; ++v) {
        cut += parts[v] != parts[(v + step) % vertices] ? 1 : 0;
    }
    EXPECT_LE(cut, 3 * comm.size());
    EXPECT_NEAR(std::ranges::count(parts, comm.rank()), 1.0 * vertices / comm.size(), 30);
    EXPECT_EQ(comm.partition({offsets, neighbours}, comm.size()), mine);
}

TEST(Halo, FetchesItemsOfSeveralValues) {
    const comm::Communicator& comm = world_communicator();
    const auto ownership = comm::Ownership::even(50, comm.size());
    std::vector<GlobalIndex> ghosts;
    std::vector<double> expected;
    for (GlobalIndex item = comm.rank(); item < 50; item += 7) {
        ghosts.push_back(item);
        expected.insert(expected.end(), {2.0 * item, 2.0 * item + 1});
    }
    std::vector<double> owned(2 * ownership.count(comm.rank()));
    std::iota(owned.begin(), owned.end(), 2.0 * ownership.first(comm.rank()));
    for (const Device& each : rank_devices()) {
        device::Executor& device = device::executor_of(each);
        comm::Halo halo(device, comm, comm::HaloPattern::of(comm, ownership, ghosts));
        const device::Buffer<double> from(device, owned);
        const device::Buffer<double> to(device, std::ssize(expected));

        halo.fetch(from.data(), to.data(), 2);

        EXPECT_EQ(device::to_host(device, to.data(), to.size()), expected) << each.info().id;
    }
}

}  // namespace
}  // namespace wavelane::test
