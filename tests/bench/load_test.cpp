#include "studies/load.hpp"

#include "bench/fixture.hpp"

namespace wavelane::test {
namespace {

using testing::HasSubstr;
using tools::studies::Load;
using tools::studies::why_busy;

TEST(Load, OfOurOwnMakingIsNoRival) {
    EXPECT_EQ(why_busy({.cores = 16, .wall = 1}), "");
    EXPECT_EQ(why_busy({.cores = 16, .wall = 1, .used = 16, .own = 15.9, .stolen = 0.2}), "");
    // Eight ranks on two cores wait for each other.
    EXPECT_EQ(why_busy({.cores = 2, .wall = 1, .used = 2, .own = 1.98, .waited = 6}), "");
    // A short span, in which many cores' ticks fell badly.
    EXPECT_EQ(why_busy({.cores = 64, .wall = 0.25, .used = 16, .own = 15.8, .waited = 0.1}), "");
    // One service on a large node, which never got in the way.
    EXPECT_EQ(why_busy({.cores = 128, .wall = 2, .used = 4, .own = 2}), "");
    // A system that counts nothing.
    EXPECT_EQ(why_busy({.wall = 1, .own = 1}), "");
}

TEST(Load, OfOthersIsNamed) {
    EXPECT_EQ(why_busy({.cores = 2, .wall = 0.25, .used = 0.5, .own = 0.25}),
              "other processes took 1.0 of 2 cores");
    EXPECT_EQ(why_busy({.cores = 1, .wall = 0.25, .used = 0.25, .own = 0.125}),
              "other processes took 0.5 of 1 core");
    // The same service, when our threads had to queue behind it.
    EXPECT_THAT(why_busy({.cores = 128, .wall = 2, .used = 256, .own = 254, .waited = 1}),
                HasSubstr("1.0 of 128 cores"));
    EXPECT_THAT(why_busy({.cores = 4, .wall = 1, .used = 3, .own = 3, .stolen = 1}),
                HasSubstr("the hypervisor took 25 %"));
    EXPECT_THAT(why_busy({.cores = 4, .wall = 1, .used = 1, .own = 1, .throttled = 0.7}),
                HasSubstr("quota"));
}

TEST_F(Bench, LoadIsReadFromTheSystemsFiles) {
    EXPECT_EQ(tools::studies::read_load(path(""), {}).cores, 0);

    expect_success(
        "mkdir -p proc/self/task/7 proc/self/task/8 sys/fs/cgroup/job/step sys/fs/cgroup/cpu");
    write("proc/stat",
          "cpu  9 9 9 9 9 9 9 9 0 0\ncpu0 100 20 30 999 9 9 9 40 0 0\ncpu1 1 0 0 999 9 9 9 2 0 0\n"
          "cpu10 50 0 0 999 9 9 9 10 0 0\nintr 5 5\n");
    write("proc/self/task/7/schedstat", "999 1500000000 3\n");
    write("proc/self/task/8/schedstat", "999 500000000 3\n");
    write("proc/self/cgroup", "0::/job/step\n");
    write("sys/fs/cgroup/job/cpu.stat", "nr_throttled 4\nthrottled_usec 3000000\n");
    write("sys/fs/cgroup/job/step/cpu.stat", "throttled_usec 0\n");
    write("sys/fs/cgroup/cpu/cpu.stat", "throttled_time 7000000000\n");
    const Load load = tools::studies::read_load(path(""), {0, 10});
    EXPECT_EQ(load.cores, 2);
    EXPECT_DOUBLE_EQ(load.used, 2);
    EXPECT_DOUBLE_EQ(load.stolen, 0.5);
    EXPECT_DOUBLE_EQ(load.waited, 2);
    EXPECT_DOUBLE_EQ(load.throttled, 3);

    write("proc/self/cgroup", "3:cpuset:/job\n2:cpu,cpuacct:/elsewhere\n");
    EXPECT_DOUBLE_EQ(tools::studies::read_load(path(""), {}).throttled, 7);
    EXPECT_EQ(tools::studies::read_load(path(""), {}).cores, 3);
}

TEST_F(Bench, ABusyMachineIsSaidEverywhere) {
    const Finished finished = run(faking("rivals") + briefly + "laplace2d:4 -o a.json -o a.html");

    EXPECT_EQ(finished.exit_code, 0);
    EXPECT_THAT(finished.err, HasSubstr("the machine is busy: other processes took"));
    EXPECT_THAT(finished.out, HasSubstr("BUSY MACHINE"));
    EXPECT_THAT(read("a.html"), HasSubstr("The machine was busy"));
    EXPECT_THAT(read("a.json"), HasSubstr(R"("busy": "other processes took)"));
}

}  // namespace
}  // namespace wavelane::test
