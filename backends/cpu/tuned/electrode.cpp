// The electrode kernels, a cluster at a time. Highway includes this file once for each instruction
// set and picks one at run time; the compiler turns the loops over lanes into vector code.

#include "cpu/tuned/electrode.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "cpu/launch.hpp"

#define HWY_DISABLED_TARGETS \
    (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tuned/electrode.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wavelane::cpu::HWY_NAMESPACE {
namespace {

using namespace kernels::electrode;

HWY_INLINE double add_lanes(const double* sums) {
    return ((sums[0] + sums[4]) + (sums[2] + sums[6])) +
           ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

template <class Kernel, class Row>
HWY_INLINE bool reaches_any(const Kernel& kernel, const Row& row, Index first) {
    Offset any = 0;
    EACH_LANE for (int k = 0; k < cluster; ++k) {
        any |= reaches(kernel, row, first + k) ? 1 : 0;
    }
    return any != 0;
}

template <class Kernel>
HWY_INLINE void sum_along_columns(const Kernel& kernel, Part part) {
    const Index whole = kernel.columns() / cluster * cluster;
    for (Index i = part.first; i < part.end; ++i) {
        const auto row = kernel.row(i);
        double sums[Kernel::sum_count][cluster]{};
        for (Index first = 0; first < whole; first += cluster) {
            if (!reaches_any(kernel, row, first)) {
                continue;
            }
            EACH_LANE for (int k = 0; k < cluster; ++k) {
                const typename Kernel::Value term = kernel.term(row, first + k);
                UNROLLED for (int sum = 0; sum < Kernel::sum_count; ++sum) {
                    sums[sum][k] += term[sum];
                }
            }
        }
        typename Kernel::Value totals = sum_columns(kernel, i, whole, 1);
        UNROLLED for (int sum = 0; sum < Kernel::sum_count; ++sum) {
            totals[sum] += add_lanes(sums[sum]);
        }
        kernel.finish(i, totals);
    }
}

template <int Width, class Kernel>
HWY_INLINE Index sum_along_rows(const Kernel& kernel, Index first, Index end) {
    static_assert(Kernel::sum_count == 1);
    for (; first + Width <= end; first += Width) {
        double sums[Width]{};
        for (Index j = 0; j < kernel.columns(); ++j) {
            EACH_LANE for (int k = 0; k < Width; ++k) {
                sums[k] += kernel.term(kernel.row(first + k), j)[0];
            }
        }
        for (int k = 0; k < Width; ++k) {
            kernel.finish(first + k, {sums[k]});
        }
    }
    return first;
}

/// The part of a window in y that falls in an aligned run of `cluster` points.
struct Run {
    Index y;
    double weights[cluster];
};

HWY_INLINE int runs_of(const Windows& windows, Index place) {
    return (windows.footprints[place].y % cluster + windows.side + cluster - 1) / cluster;
}

HWY_INLINE Run run_of(const Windows& windows, Index ny, Index place, int number) {
    const Index y = windows.footprints[place].y;
    const Offset first = number * cluster - y % cluster;
    // The weights of x and z lie on either side, so these loads stay within the array.
    const double* weights = windows.of(place, 1) + first;
    const auto start = static_cast<Index>(y + first);
    Run run{start < ny ? start : start - ny, {}};
    EACH_LANE for (Offset k = 0; k < cluster; ++k) {
        const double weight = weights[k];
        run.weights[k] =
            static_cast<std::uint64_t>(first + k) < static_cast<std::uint64_t>(windows.side)
                ? weight
                : 0;
    }
    return run;
}

/// Adds a charge to the rows `begin` to `end` of its window, whose first row is `x`.
HWY_INLINE void scatter(const SpreadCharges& kernel, Index place, Index x, int begin, int end) {
    const Windows& windows = kernel.windows;
    const Footprint& footprint = windows.footprints[place];
    const double charge = kernel.charges[footprint.site];
    for (int number = 0; number < runs_of(windows, place); ++number) {
        const Run run = run_of(windows, kernel.mesh.ny, place, number);
        for (int dx = begin; dx < end; ++dx) {
            double* line = kernel.values + footprint.level * kernel.mesh.pitch() +
                           (x + dx) * kernel.mesh.ny + run.y;
            const double row_charge = charge * windows.of(place, 0)[dx];
            double shares[cluster];
            EACH_LANE for (int k = 0; k < cluster; ++k) {
                shares[k] = row_charge * run.weights[k];
            }
            for (int dz = 0; dz < windows.depth; ++dz, line += kernel.mesh.pitch()) {
                const double weight = windows.of(place, 2)[dz];
                EACH_LANE for (int k = 0; k < cluster; ++k) {
                    line[k] += weight * shares[k];
                }
            }
        }
    }
}

/// A thread owns a range of x, and adds to it every charge that reaches it.
HWY_INLINE void run_part(const SpreadCharges& kernel, Part part) {
    const auto [nx, ny] = kernel.mesh;
    const Windows& windows = kernel.windows;
    const Index bins_in_row = ny / cluster * windows.levels;
    for (Index x = part.first - windows.side + 1; x < part.end; ++x) {
        // A row is cleared just before its first use, which finds it in the cache.
        if (const Index newest = x + windows.side - 1; newest < part.end) {
            for (Index level = 0; level < windows.levels; ++level) {
                std::fill_n(kernel.values + level * kernel.mesh.pitch() + newest * ny, ny, 0.0);
            }
        }
        const Index* bins = windows.bins + (x < 0 ? x + nx : x) * bins_in_row;
        for (Index place = bins[0]; place < bins[bins_in_row]; ++place) {
            scatter(kernel, place, x, std::max(part.first - x, 0),
                    std::min(part.end - x, windows.side));
        }
    }
}

HWY_INLINE void run_part(const InterpolatePotential& kernel, Part part) {
    const auto [nx, ny] = kernel.mesh;
    const Windows& windows = kernel.windows;
    for (Index place = part.first; place < part.end; ++place) {
        const Footprint& footprint = windows.footprints[place];
        double sums[cluster]{};
        for (int number = 0; number < runs_of(windows, place); ++number) {
            const Run run = run_of(windows, ny, place, number);
            for (int dx = 0; dx < windows.side; ++dx) {
                const Index x = footprint.x + dx < nx ? footprint.x + dx : footprint.x + dx - nx;
                const double* line =
                    kernel.values + footprint.level * kernel.mesh.pitch() + x * ny + run.y;
                double along_z[cluster]{};
                for (int dz = 0; dz < windows.depth; ++dz, line += kernel.mesh.pitch()) {
                    const double weight = windows.of(place, 2)[dz];
                    EACH_LANE for (int k = 0; k < cluster; ++k) {
                        along_z[k] += weight * line[k];
                    }
                }
                const double weight = windows.of(place, 0)[dx];
                EACH_LANE for (int k = 0; k < cluster; ++k) {
                    sums[k] += weight * run.weights[k] * along_z[k];
                }
            }
        }
        kernel.finish(place, {add_lanes(sums)});
    }
}

template <class Kernel>
HWY_INLINE void run_part(const Kernel& kernel, Part part) {
    if constexpr (Kernel::shape == kernels::Shape::group) {
        struct alignas(64) Line {
            double values[cluster];
        };
        std::vector<Line> scratch(kernel.scratch_bytes() / sizeof(Line));
        for (Index i = part.first; i < part.end; ++i) {
            kernel.template run<cluster>(SerialGroup{scratch.data()}, i);
        }
    } else if constexpr (HasWidth<Kernel>) {
        for (Index i = part.first; i < part.end; ++i) {
            kernel.template run<Kernel::width>(i * Kernel::width);
        }
    } else if constexpr (Kernel::shape == kernels::Shape::index) {
        for (Index i = part.first; i < part.end; ++i) {
            kernel(i);
        }
    } else if constexpr (Kernel::contiguous == Contiguous::columns) {
        sum_along_columns(kernel, part);
    } else {
        sum_along_rows<1>(kernel, sum_along_rows<cluster>(kernel, part.first, part.end), part.end);
    }
}

/// The copy tells the compiler that no store changes the kernel's members.
template <class Kernel>
HWY_FLATTEN void run_copy(const void* arguments, Part part) {
    const Kernel kernel = *static_cast<const Kernel*>(arguments);
    run_part(kernel, part);
}

template <class... Kernels>
constexpr auto make_table(kernels::List<Kernels...> /*list*/) {
    return std::array{&run_copy<Kernels>...};
}

}  // namespace

void run_electrode_part(int place, const void* kernel, Part part) {
    static constexpr auto table = make_table(SumKernels{});
    table[place](kernel, part);
}

}  // namespace wavelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavelane::cpu {

HWY_EXPORT(run_electrode_part);

void run_electrode_sum(int place, const void* kernel, Part part) {
    HWY_DYNAMIC_DISPATCH(run_electrode_part)(place, kernel, part);
}

}  // namespace wavelane::cpu
#endif
