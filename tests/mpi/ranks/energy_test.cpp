#include "comm/sensor_sum.hpp"

#include "mpi/ranks/world.hpp"

namespace wavelane::test {
namespace {

TEST(RankEnergy, CountsASharedSensorOnce) {
    // The even ranks share one card, and the odd ones another.
    const int card = world().rank() % 2;
    double joules = 1000;
    comm::SensorSum meter({"card", std::to_string(card), 100, [&joules] { return joules; }},
                          world_communicator());

    joules += card == 0 ? 3 : 40;

    EXPECT_EQ(meter.joules(), 43);
    EXPECT_EQ(meter.description(), "card, summed over 2 such sensors");
}

TEST(RankEnergy, GivesNothingIfOneRankHasNoSensor) {
    comm::SensorSum meter(world().rank() == 1
                              ? device::EnergySensor{"unreadable"}
                              : device::EnergySensor{"card", "", 100, [] { return 1.0; }},
                          world_communicator());

    EXPECT_FALSE(meter.joules());
    EXPECT_EQ(meter.description(), "unreadable");
}

}  // namespace
}  // namespace wavelane::test
