#pragma once

#include <cfenv>

#include "wavelane/matrix.hpp"

namespace wavelane::direct {

/// Holds off the caller's floating-point traps, as a bad pivot is only noticed after its use.
class WithoutTraps {
public:
    WithoutTraps() { std::feholdexcept(&environment_); }
    WithoutTraps(const WithoutTraps&) = delete;
    WithoutTraps& operator=(const WithoutTraps&) = delete;
    ~WithoutTraps() { std::fesetenv(&environment_); }

private:
    std::fenv_t environment_{};
};

/// Calls `work(task)`, which must not throw, for each task in any order.
template <class Work>
void for_each_task(Index tasks, int threads, const Work& work) {
    if (threads == 1 || tasks <= 1) {
        for (Index task = 0; task < tasks; ++task) {
            work(task);
        }
        return;
    }
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (Index task = 0; task < tasks; ++task) {
        const WithoutTraps quiet;
        work(task);
    }
}

}  // namespace wavelane::direct
