#pragma once

#include <functional>

namespace wavelane::cpu {

/// A device's OpenMP threads, which are used only while they save time. The calling thread
/// otherwise runs the same parts in turn, so no result depends on the choice.
class Threads {
public:
    explicit Threads(int count) : count_(count) {}

    [[nodiscard]] int count() const { return count_; }

    /// Calls `work(part)` for each part of a launch that moves so many bytes. Only std::bad_alloc
    /// may leave `work`.
    void run(int parts, double bytes, const std::function<void(int)>& work);

private:
    bool should_wake(double bytes);
    void record_saving(double seconds);

    int count_;
    double bytes_moved_ = 0;
    bool started_ = false;
    double saved_seconds_ = 0;  ///< By the threads of late, over running the parts in turn.
    double paused_until_ = 0;   ///< On OpenMP's clock.
};

}  // namespace wavelane::cpu
