#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "cpu/threads.hpp"
#include "kernels/kernel.hpp"

namespace wavelane::cpu {

/// A contiguous share of a launch.
struct Part {
    int number;
    Index first;
    Index end;
};

/// Splits a launch among threads. The split depends only on the launch and on the thread count
/// that was asked for, so sums repeat however many threads really run.
class Team {
public:
    template <class Kernel>
    Team(Threads& threads, const Kernel& kernel, Index n) : threads_(threads) {
        // Waking a thread costs about as much as moving this many bytes.
        constexpr double bytes_per_thread = 24 * 1024;
        // Sums over pairs move little and compute much, so arithmetic counts as its time in bytes.
        constexpr double flops_per_byte = 2;
        const kernels::Cost cost = kernel.cost(n);
        bytes_ = std::max(cost.bytes, cost.flops / flops_per_byte);
        const double worthwhile = std::min<double>(bytes_ / bytes_per_thread, n);
        parts_ = static_cast<int>(std::clamp<double>(worthwhile, 1, threads.count()));
    }

    [[nodiscard]] int parts() const { return parts_; }

    /// Calls `work(part)` for each part of [0, n). Only std::bad_alloc may leave `work`.
    template <class Work>
    void run(Index n, const Work& work) const {
        run_parts(n, std::cref(work));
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
    void run_parts(Index n, const std::function<void(Part)>& work) const {
        const auto run_part = [&](int part) {
            work(Part{part, boundary(n, part), boundary(n, part + 1)});
        };
        threads_.run(parts_, bytes_, std::cref(run_part));
    }

    [[nodiscard]] Index boundary(Index n, int part) const {
        return static_cast<Index>(Offset{n} * part / parts_);
    }

    Threads& threads_;
    double bytes_;
    int parts_;
};

}  // namespace wavelane::cpu
