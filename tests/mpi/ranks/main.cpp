#include "mpi/ranks/world.hpp"

int main(int argc, char** argv) {
    using namespace wavelane::test;
    testing::InitGoogleMock(&argc, argv);
    const int failed = RUN_ALL_TESTS();
    rank_devices().clear();
    world() = {};
    return failed;
}
