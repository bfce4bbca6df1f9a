#pragma once

// The parallel-for form on a CPU. The runtime would vectorise across work-items, with gathers and
// masked stores that are slower than scalar code. Here a work-item takes a contiguous part.

#include <algorithm>

#include "kernels/linalg/vector.hpp"
#include "serial.hpp"
#include "tuned/rows.hpp"

namespace wavelane::dpcpp::tuned {

struct Parts;

/// Runs `work(kernel, first, end)` over parts of [0, items). Unless `Joining` is void, the part
/// that finishes last joins what they return, in order, which saves a second launch.
template <class Joining, class Kernel, class Work>
void run_parts(Queue& queue, const Kernel& arguments, Index n, Offset items, Work work) {
    // Waking a thread costs about as much as moving this many bytes.
    constexpr double bytes_per_part = 128 * 1024;
    const auto parts = static_cast<Index>(
        std::clamp<double>(arguments.cost(n).bytes / bytes_per_part, 1, queue.most_groups));
    void* memory = queue.partials;
    Index* finished = queue.finished_parts;
    queue.commands.parallel_for<Name<Kernel, Parts>>(
        sycl::nd_range<1>(parts, 1), [=](sycl::nd_item<1> item) [[sycl::reqd_work_group_size(1)]] {
            Kernel kernel = arguments;
            if (!kernels::prepare(kernel)) {
                return;
            }
            const auto part = static_cast<Index>(item.get_group(0));
            const auto first = static_cast<Index>(items * part / parts);
            const auto end = static_cast<Index>(items * (part + 1) / parts);
            if constexpr (std::is_void_v<Joining>) {
                work(kernel, first, end);
            } else {
                auto* partials = static_cast<typename Joining::Value*>(memory);
                partials[part] = work(kernel, first, end);
                const sycl::atomic_ref<Index, sycl::memory_order::acq_rel,
                                       sycl::memory_scope::device>
                    count(*finished);
                if (++count == parts) {
                    count = 0;
                    *kernel.result = join_all<Joining>(partials, parts);
                }
            }
        });
}

template <class Kernel>
[[gnu::always_inline]] inline auto reduce_indices(const Kernel& kernel, Index first, Index end) {
    using Value = typename Kernel::Value;
    // Several running sums hide the latency of an addition.
    constexpr int chains = sizeof(Value) == sizeof(double) ? 4 : 1;
    Value sums[chains] = {};
    Index i = first;
    for (; end - i >= chains; i += chains) {
#pragma unroll
        for (int chain = 0; chain < chains; ++chain) {
            sums[chain] = Kernel::join(sums[chain], kernel(i + chain));
        }
    }
    for (; chains > 1 && i < end; ++i) {
        sums[0] = Kernel::join(sums[0], kernel(i));
    }
    return join_all<Kernel>(sums, chains);
}

template <class Kernel>
void launch(Queue& queue, const Kernel& arguments, Index n) {
    using kernels::Shape;
    if constexpr (Kernel::shape == Shape::index) {
        run_parts<void>(queue, arguments, n, n, [](const Kernel& kernel, Index first, Index end) {
            for (Index i = first; i < end; ++i) {
                kernel(i);
            }
        });
    } else if constexpr (Kernel::shape == Shape::reduction) {
        run_parts<Kernel>(queue, arguments, n, n, [](const Kernel& kernel, Index first, Index end) {
            return reduce_indices(kernel, first, end);
        });
    } else if constexpr (Kernel::shape == Shape::rows) {
        using Joining = std::conditional_t<kernels::sums_rows<Kernel>, kernels::Summing, void>;
        run_parts<Joining>(queue, arguments, n, arguments.matrix.slice_count,
                           [](const Kernel& kernel, Index first, Index end) {
                               return run_slices(kernel, first, end);
                           });
    } else {
        launch_serially(queue, arguments, n);
    }
}

}  // namespace wavelane::dpcpp::tuned
