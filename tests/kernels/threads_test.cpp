// When the CPU's threads are used.

#include <gtest/gtest.h>
#include <omp.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "../backends/cpu/threads.hpp"

namespace wavelane::test {
namespace {

using namespace std::chrono_literals;

constexpr double large_launch = 1e9;

/// Runs a launch of two parts, and says whether it had a team.
bool runs_on_threads(cpu::Threads& threads, std::chrono::milliseconds part_time) {
    std::atomic<int> on_team = 0;
    threads.run(2, large_launch, [&](int /*part*/) {
        on_team += omp_in_parallel();
        std::this_thread::sleep_for(part_time);
    });
    return on_team == 2;
}

TEST(CpuThreads, StayInUseWhileTheySaveTime) {
    cpu::Threads threads(2);
    for (int launch = 0; launch < 3; ++launch) {
        EXPECT_TRUE(runs_on_threads(threads, 100ms));
    }
}

/// On one core, a thread that spins at a barrier keeps the other from its part.
TEST(CpuThreads, CostLittleWhenTheyShareACore) {
    std::thread([] {
        cpu_set_t one_core;
        CPU_ZERO(&one_core);
        CPU_SET(sched_getcpu(), &one_core);
        ASSERT_EQ(sched_setaffinity(0, sizeof(one_core), &one_core), 0);
        constexpr int launches = 20'000;
        cpu::Threads threads(2);
        int on_threads = 0;
        for (int launch = 0; launch < launches; ++launch) {
            on_threads += runs_on_threads(threads, 0ms) ? 1 : 0;
        }
        EXPECT_LT(on_threads, launches / 2);
    }).join();
}

}  // namespace
}  // namespace wavelane::test
