#pragma once

#include <algorithm>
#include <atomic>
#include <new>
#include <vector>

#include "kernels/kernel.hpp"

namespace wavelane::cpu {

/// A contiguous share of a launch.
struct Part {
    int number;
    Index first;
    Index end;
};

/// Splits a launch among threads. The split depends only on the launch and on the thread count
/// that was asked for, so sums repeat even if OpenMP grants fewer threads.
class Team {
public:
    template <class Kernel>
    Team(int threads, const Kernel& kernel, Index n) {
        // Waking a thread costs about as much as moving this many bytes.
        constexpr double bytes_per_thread = 24 * 1024;
        const double worthwhile = std::min<double>(kernel.cost(n).bytes / bytes_per_thread, n);
        parts_ = static_cast<int>(std::clamp<double>(worthwhile, 1, threads));
    }

    [[nodiscard]] int parts() const { return parts_; }

    /// Calls `work(part)` for each part of [0, n). Only std::bad_alloc may leave `work`.
    template <class Work>
    void run(Index n, const Work& work) const {
        if (parts_ == 1) {
            work(Part{0, 0, n});
            return;
        }
        std::atomic<bool> exhausted = false;
#pragma omp parallel for schedule(static, 1) num_threads(parts_)
        for (int part = 0; part < parts_; ++part) {
            try {
                work(Part{part, boundary(n, part), boundary(n, part + 1)});
            } catch (const std::bad_alloc&) {
                exhausted = true;
            }
        }
        if (exhausted) {
            throw std::bad_alloc();
        }
    }

    /// Joins, in order, what `work(part)` returns.
    template <class Value, class Work, class Join>
    [[nodiscard]] Value reduce(Index n, const Work& work, const Join& join) const {
        std::vector<Value> partials(parts_);
        run(n, [&](Part part) { partials[part.number] = work(part); });
        Value total{};
        for (const Value& partial : partials) {
            total = join(total, partial);
        }
        return total;
    }

private:
    [[nodiscard]] Index boundary(Index n, int part) const {
        return static_cast<Index>(Offset{n} * part / parts_);
    }

    int parts_;
};

}  // namespace wavelane::cpu
