#include "cpu/threads.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <cfenv>
#include <new>
#include <utility>

namespace wavelane::cpu {
namespace {

/// A forked child would wait for ever for its parent's OpenMP threads. So they end before a fork,
/// and each process starts its own when it next needs them.
[[maybe_unused]] const int fork_handler =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);

/// Returns the sum of the parts' times, which is what one thread would have taken.
double run_at_once(int threads, int parts, const std::function<void(int)>& work) {
    double seconds = 0;
    bool exhausted = false;
    // Even for a few parts: GCC's runtime ends the threads that a smaller team leaves over, and
    // must then start them again.
#pragma omp parallel for schedule(static, 1) num_threads(threads) reduction(+ : seconds) \
    reduction(|| : exhausted)
    for (int part = 0; part < parts; ++part) {
        // The threads may be the host program's, and trap on the NaN that a kernel looks for.
        const int traps = fegetexcept();
        if (traps != 0) {
            fedisableexcept(traps);
        }
        const double start = omp_get_wtime();
        try {
            work(part);
        } catch (const std::bad_alloc&) {
            exhausted = true;
        }
        seconds += omp_get_wtime() - start;
        if (traps != 0) {
            std::feclearexcept(traps);
            feenableexcept(traps);
        }
    }
    if (exhausted) {
        throw std::bad_alloc();
    }
    return seconds;
}

}  // namespace

void Threads::run(int parts, double bytes, const std::function<void(int)>& work) {
    if (parts == 1 || !should_wake(bytes)) {
        for (int part = 0; part < parts; ++part) {
            work(part);
        }
        return;
    }
    const double start = omp_get_wtime();
    const double serial_seconds = run_at_once(count_, parts, work);
    // The first launch also starts the threads, which says nothing about the later ones.
    if (std::exchange(started_, true)) {
        record_saving(serial_seconds - (omp_get_wtime() - start));
    }
}

/// Starting the threads can take milliseconds, so they are left alone until the work has paid for
/// that.
bool Threads::should_wake(double bytes) {
    constexpr double large_launch = 4e6;
    constexpr double long_run = 1e8;
    bytes_moved_ += bytes > large_launch ? long_run : bytes;
    return bytes_moved_ >= long_run && omp_get_wtime() >= paused_until_;
}

/// A launch ends only when every thread has had a core. While other programs hold the cores, that
/// takes a time slice of milliseconds for microseconds of work, so the threads get a pause.
void Threads::record_saving(double seconds) {
    // Savings up to this cover the stray delays of an idle machine.
    constexpr double most_credit = 50e-3;
    // A loss below one time slice of the scheduler does not show that the cores are taken.
    constexpr double tolerated_loss = 2e-3;
    // Trying the threads again then costs a busy machine a tenth of its time.
    constexpr double pause_per_loss = 10;
    saved_seconds_ = std::min(saved_seconds_ + seconds, most_credit);
    if (saved_seconds_ < -tolerated_loss) {
        paused_until_ = omp_get_wtime() - pause_per_loss * std::exchange(saved_seconds_, 0);
    }
}

}  // namespace wavelane::cpu
