#pragma once

#include <chrono>

namespace wavelane::tools {

class Stopwatch {
public:
    /// The seconds since construction or the last lap.
    double lap() {
        const Clock::time_point start = start_;
        start_ = Clock::now();
        return std::chrono::duration<double>(start_ - start).count();
    }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

}  // namespace wavelane::tools
