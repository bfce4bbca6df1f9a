#pragma once

// Kernels whose steps wait for each other, as one task. Both launch forms use these where barriers
// and atomics cost more than lanes gain.

#include "fpga/task.hpp"

namespace wavelane::dpcpp {

template <class Kernel>
inline constexpr bool is_serial = Kernel::shape == kernels::Shape::group ||
                                  Kernel::shape == kernels::Shape::wavefront || requires {
    Kernel::scatters;
};

template <class Joining, class Value>
[[gnu::always_inline]] inline Value join_all(const Value* parts, Index count) {
    Value total{};
    for (Index part = 0; part < count; ++part) {
        total = Joining::join(total, parts[part]);
    }
    return total;
}

/// Leaves the choice of load units to the compiler, which gives them caches.
struct CachedLoads {};

struct UncachedLoads {
    template <class T>
    static T load(const T* address) {
        return fpga::load_uncached(address);
    }
};

template <class Loads>
struct SerialGroup : Loads {
    static int lane() { return 0; }
    static int size() { return 1; }
    static void sync() {}
};

template <class Loads, class Kernel>
void run_serial_groups(Queue& queue, const Kernel& arguments, Index n) {
    fpga::run_task<Loads>(queue, arguments, [n](const Kernel& kernel) {
        for (Index i = 0; i < n; ++i) {
            kernel(SerialGroup<Loads>{}, i);
        }
    });
}

/// A group has no `scratch()` here, so a kernel that needs one does not compile.
template <class Kernel>
void launch_serial_groups(Queue& queue, const Kernel& kernel, Index n) {
    if constexpr (fpga::present && fpga::has_cached_loads) {
        if (queue.cached_coarse_loads) {
            run_serial_groups<CachedLoads>(queue, kernel, n);
            return;
        }
    }
    run_serial_groups<UncachedLoads>(queue, kernel, n);
}

/// A pipeline takes a front at a time, whose items may overlap. A CPU takes the natural order,
/// which streams through memory.
template <class Kernel>
void launch_serial_fronts(Queue& queue, const Kernel& arguments, Index n) {
    fpga::run_task(queue, arguments, [=](const Kernel& kernel) {
        const kernels::Fronts& fronts = kernel.fronts;
        if constexpr (fpga::present) {
            for (Index step = 0; step < fronts.count; ++step) {
                const Index first = fronts.starts[fronts.at(step)];
                const Index end = fronts.starts[fronts.at(step) + 1];
                INDEPENDENT_ITERATIONS for (Index k = first; k < end; ++k) {
                    kernel(fronts.items[k]);
                }
            }
        } else {
            for (Index step = 0; step < n; ++step) {
                kernel(fronts.backward ? n - 1 - step : step);
            }
        }
    });
}

template <class Kernel>
void launch_serially(Queue& queue, const Kernel& arguments, Index n) {
    if constexpr (Kernel::shape == kernels::Shape::group) {
        launch_serial_groups(queue, arguments, n);
    } else if constexpr (Kernel::shape == kernels::Shape::wavefront) {
        launch_serial_fronts(queue, arguments, n);
    } else {
        fpga::run_task(queue, arguments, [n](const Kernel& kernel) {
            for (Index i = 0; i < n; ++i) {
                kernel(i);
            }
        });
    }
}

}  // namespace wavelane::dpcpp
