#pragma once

// How each launch shape maps onto work-items. A work-group has a slice's 32 lanes and takes a run
// of tiles, each of 32 items or one slice.

#include <type_traits>

#include "kernels/linalg/sliced.hpp"
#include "kernels/linalg/vector.hpp"
#include "serial.hpp"
#include "tuned/launch.hpp"

namespace wavelane::dpcpp {

static_assert(group_lanes == kernels::slice_lanes);

/// The tiles of a launch, shared among work-groups. The shares depend only on the launch and the
/// device, so sums repeat.
class Tiling {
public:
    Tiling(const Queue& queue, Index tiles)
        : tiles_(tiles), per_group_((tiles - 1) / queue.most_groups + 1) {}

    static Tiling of_items(const Queue& queue, Index n) {
        return {queue, static_cast<Index>((Offset{n} + group_lanes - 1) / group_lanes)};
    }

    [[nodiscard]] Index groups() const { return tiles_ > 0 ? (tiles_ - 1) / per_group_ + 1 : 1; }
    [[nodiscard]] sycl::nd_range<1> range() const {
        return {static_cast<std::size_t>(groups()) * group_lanes, group_lanes};
    }

    /// Calls `work(tile, lane)` for the tiles of a work-item's group.
    template <class Work>
    [[gnu::always_inline]] void for_each(const sycl::nd_item<1>& item, const Work& work) const {
        const Index first = static_cast<Index>(item.get_group(0)) * per_group_;
        const Index end = kernels::smaller(first + per_group_, tiles_);
        for (Index tile = first; tile < end; ++tile) {
            work(tile, static_cast<int>(item.get_local_id(0)));
        }
    }

private:
    Index tiles_;
    Index per_group_;
};

struct Tiles;
struct Fold;
struct Join;
struct Lanes;

/// Runs `work(kernel, tile, lane)` for every lane of every tile.
template <class Kernel, class Work>
void run_tiles(Queue& queue, const Kernel& arguments, Tiling tiling, Work work) {
    queue.commands.parallel_for<Name<Kernel, Tiles>>(tiling.range(), [=](sycl::nd_item<1> item) {
        Kernel kernel = arguments;
        if (kernels::prepare(kernel)) {
            tiling.for_each(item, [&](Index tile, int lane) { work(kernel, tile, lane); });
        }
    });
}

/// Joins parts in place until few are left, and returns how many. One lane of a GPU would take
/// long over them all.
template <class Joining>
Index fold(Queue& queue, typename Joining::Value* partials, Index parts) {
    while (parts > group_lanes) {
        const Index left = (parts - 1) / group_lanes + 1;
        queue.commands.parallel_for<Name<Joining, Fold>>(
            sycl::nd_range<1>(((left - 1) / group_lanes + 1) * group_lanes, group_lanes),
            [=](sycl::nd_item<1> item) {
                const auto own = static_cast<Index>(item.get_global_id(0));
                for (Index other = own + left; own < left && other < parts; other += left) {
                    partials[own] = Joining::join(partials[own], partials[other]);
                }
            });
        parts = left;
    }
    return parts;
}

/// Like run_tiles, joining what `work` returns. Each lane leaves its part in memory and a task
/// joins the parts in order, which takes neither barriers nor atomics.
template <class Joining, class Kernel, class Work>
void reduce_tiles(Queue& queue, const Kernel& arguments, Tiling tiling, Work work) {
    using Value = typename Joining::Value;
    static_assert(sizeof(Value) <= largest_value_bytes);
    auto* partials = static_cast<Value*>(queue.partials);
    queue.commands.parallel_for<Name<Kernel, Tiles>>(tiling.range(), [=](sycl::nd_item<1> item) {
        Kernel kernel = arguments;
        if (kernels::prepare(kernel)) {
            Value part{};
            tiling.for_each(item, [&](Index tile, int lane) {
                part = Joining::join(part, work(kernel, tile, lane));
            });
            partials[item.get_global_id(0)] = part;
        }
    });
    Index parts = tiling.groups() * group_lanes;
    if constexpr (!fpga::present) {
        using Sum = kernels::Summing;
        parts = fold<std::conditional_t<std::is_base_of_v<Sum, Joining>, Sum, Joining>>(
            queue, partials, parts);
    }
    queue.commands.single_task<Name<Kernel, Join>>([=] {
        Kernel kernel = arguments;
        if (kernels::prepare(kernel)) {
            *kernel.result = join_all<Joining>(partials, parts);
        }
    });
}

/// A lane takes a row of a slice, and returns the row's share of the kernel's result.
template <class Kernel>
[[gnu::always_inline]] inline double run_row(const Kernel& kernel, Index number, int lane) {
    const auto& matrix = kernel.matrix;
    const kernels::Slice slice = matrix.slices[number];
    const int slice_rows = kernels::slice_lanes >> matrix.lane_shift;
    const Index row = number * slice_rows + lane;
    typename Kernel::Real sum = 0;
    if (matrix.lane_shift == 0) {
        sum = matrix.lane_sum(slice, lane, kernel.x);
    } else if (lane < slice_rows) {
        for (int part = 0; part < 1 << matrix.lane_shift; ++part) {
            sum += matrix.lane_sum(slice, (lane << matrix.lane_shift) + part, kernel.x);
        }
    }
    return lane < slice_rows && row < matrix.rows ? kernels::finish_row(kernel, row, sum) : 0;
}

struct WorkGroup {
    sycl::nd_item<1> item;

    [[nodiscard]] int lane() const { return static_cast<int>(item.get_local_id(0)); }
    [[nodiscard]] int size() const { return static_cast<int>(item.get_local_range(0)); }
    void sync() const { sycl::group_barrier(item.get_group()); }
};

/// Runs `work(kernel, group)` in work-groups whose lanes may wait for each other.
template <class Kernel, class Work>
void run_groups(Queue& queue, const Kernel& arguments, std::size_t groups, std::size_t lanes,
                Work work) {
    const sycl::nd_range<1> range{groups * lanes, lanes};
    queue.commands.parallel_for<Name<Kernel, Lanes>>(range, [=](sycl::nd_item<1> item) {
        Kernel kernel = arguments;
        if (kernels::prepare(kernel)) {
            work(kernel, WorkGroup{item});
        }
    });
}

/// One work-group walks all fronts, since SYCL has no barrier between groups.
template <class Kernel>
void launch_fronts(Queue& queue, const Kernel& arguments) {
    constexpr int lanes = 256;
    run_groups(queue, arguments, 1, lanes, [](const Kernel& kernel, WorkGroup group) {
        const kernels::Fronts& fronts = kernel.fronts;
        for (Index step = 0; step < fronts.count; ++step) {
            const Index front = fronts.at(step);
            const Index end = fronts.starts[front + 1];
            for (Index k = fronts.starts[front] + group.lane(); k < end; k += lanes) {
                kernel(fronts.items[k]);
            }
            group.sync();
        }
    });
}

template <class Kernel>
void launch_portable(Queue& queue, const Kernel& arguments, Index n) {
    using kernels::Shape;
    if constexpr (Kernel::shape == Shape::index) {
        run_tiles(queue, arguments, Tiling::of_items(queue, n),
                  [n](const Kernel& kernel, Index tile, int lane) {
                      if (const Index i = tile * group_lanes + lane; i < n) {
                          kernel(i);
                      }
                  });
    } else if constexpr (Kernel::shape == Shape::reduction) {
        reduce_tiles<Kernel>(queue, arguments, Tiling::of_items(queue, n),
                             [n](const Kernel& kernel, Index tile, int lane) {
                                 const Index i = tile * group_lanes + lane;
                                 return i < n ? kernel(i) : typename Kernel::Value{};
                             });
    } else if constexpr (Kernel::shape == Shape::rows) {
        const Tiling slices(queue, arguments.matrix.slice_count);
        const auto work = [](const Kernel& kernel, Index tile, int lane) {
            return run_row(kernel, tile, lane);
        };
        if constexpr (kernels::sums_rows<Kernel>) {
            reduce_tiles<kernels::Summing>(queue, arguments, slices, work);
        } else {
            run_tiles(queue, arguments, slices, work);
        }
    } else if constexpr (Kernel::shape == Shape::wavefront) {
        launch_fronts(queue, arguments);
    } else if (n > 0) {
        run_groups(queue, arguments, n, Kernel::lanes, [](const Kernel& kernel, WorkGroup group) {
            kernel(group, static_cast<Index>(group.item.get_group(0)));
        });
    }
}

template <class Kernel>
void launch(Queue& queue, const Kernel& kernel, Index n) {
    if constexpr (fpga::present && is_serial<Kernel>) {
        launch_serially(queue, kernel, n);
    } else if constexpr (fpga::present) {
        launch_portable(queue, kernel, n);
    } else {
        (queue.tuned_for_cpu ? tuned::launch<Kernel> : launch_portable<Kernel>)(queue, kernel, n);
    }
}

}  // namespace wavelane::dpcpp
