// The electrode kernels, a cluster at a time. Highway includes this file once for each instruction
// set and picks one at run time; the compiler turns the loops over lanes into vector code.

// GCC would fuse loops over lanes into ones that it vectorises badly.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-loop-unroll-and-jam")
#endif

#include "cpu/tuned/electrode.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "cpu/launch.hpp"

#include "cpu/tuned/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tuned/electrode.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wavelane::cpu::HWY_NAMESPACE {
namespace {

using namespace kernels::electrode;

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
            totals[sum] += add_cluster(sums[sum]);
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

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, cluster>;
constexpr int run_length = hn::MaxLanes(Tag());

/// Two aligned runs of mesh points in y, and the part of a window that falls in each.
struct RunPair {
    Index first_y;
    Index second_y;
    hn::Vec<Tag> first_weights;
    hn::Vec<Tag> second_weights;
};

/// `start` counts from the window's first point. The weights of x and z lie on either side of
/// those of y, so the loads stay within the array.
HWY_INLINE RunPair runs_at(const Windows& windows, Index ny, Index place, int start) {
    const Tag d;
    const Index y = windows.footprints[place].y + start;
    const double* weights = windows.of(place, 1) + start;
    const auto points = hn::Iota(d, start);
    const auto first_inside =
        hn::And(hn::Ge(points, hn::Zero(d)), hn::Lt(points, hn::Set(d, windows.side)));
    const auto second_inside = hn::Lt(points, hn::Set(d, windows.side - run_length));
    const bool second = start + run_length < windows.side;
    const Index second_y = second ? y + run_length : y;
    return {
        y < ny ? y : y - ny, second_y < ny ? second_y : second_y - ny,
        hn::IfThenElseZero(first_inside, hn::LoadU(d, weights)),
        hn::IfThenElseZero(second_inside, hn::LoadU(d, second ? weights + run_length : weights))};
}

/// Adds a charge to the rows `begin` to `end` of its window, whose first row is `x`.
HWY_INLINE void scatter(const SpreadCharges& kernel, Index place, Index x, int begin, int end) {
    const Tag d;
    const Windows& windows = kernel.windows;
    const Footprint footprint = windows.footprints[place];
    const Offset ny = kernel.mesh.ny;
    const double* x_weights = windows.of(place, 0);
    const double charge = kernel.charges[footprint.site];
    for (int start = -(footprint.y % run_length); start < windows.side; start += 2 * run_length) {
        const RunPair runs = runs_at(windows, kernel.mesh.ny, place, start);
        for (int dz = 0; dz < windows.depth; ++dz) {
            const auto level_charge = hn::Set(d, charge * windows.of(place, 2)[dz]);
            const auto first = hn::Mul(level_charge, runs.first_weights);
            const auto second = hn::Mul(level_charge, runs.second_weights);
            double* level = kernel.values + (footprint.level + dz) * kernel.mesh.pitch();
            for (int dx = begin; dx < end; ++dx) {
                double* first_run = level + (x + dx) * ny + runs.first_y;
                double* second_run = level + (x + dx) * ny + runs.second_y;
                const auto weight = hn::Set(d, x_weights[dx]);
                hn::StoreU(hn::MulAdd(weight, first, hn::LoadU(d, first_run)), d, first_run);
                hn::StoreU(hn::MulAdd(weight, second, hn::LoadU(d, second_run)), d, second_run);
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
        const Offset* bins = windows.bins + (x < 0 ? x + nx : x) * bins_in_row;
        for (auto place = static_cast<Index>(bins[0]); place < bins[bins_in_row]; ++place) {
            scatter(kernel, place, x, std::max(part.first - x, 0),
                    std::min(part.end - x, windows.side));
        }
    }
}

HWY_INLINE void run_part(const InterpolatePotential& kernel, Part part) {
    const Tag d;
    const auto [nx, ny] = kernel.mesh;
    const Windows& windows = kernel.windows;
    for (Index place = part.first; place < part.end; ++place) {
        const Footprint footprint = windows.footprints[place];
        const double* x_weights = windows.of(place, 0);
        auto sums = hn::Zero(d);
        for (int start = -(footprint.y % run_length); start < windows.side;
             start += 2 * run_length) {
            const RunPair runs = runs_at(windows, ny, place, start);
            for (int dz = 0; dz < windows.depth; ++dz) {
                const double* level = kernel.values + (footprint.level + dz) * kernel.mesh.pitch();
                Offset row = Offset{footprint.x} * ny;
                auto first = hn::Zero(d);
                auto second = hn::Zero(d);
                for (int dx = 0; dx < windows.side; ++dx) {
                    const auto weight = hn::Set(d, x_weights[dx]);
                    first = hn::MulAdd(weight, hn::LoadU(d, level + row + runs.first_y), first);
                    second = hn::MulAdd(weight, hn::LoadU(d, level + row + runs.second_y), second);
                    row = row + ny < Offset{nx} * ny ? row + ny : 0;
                }
                const auto both =
                    hn::MulAdd(first, runs.first_weights, hn::Mul(second, runs.second_weights));
                sums = hn::MulAdd(hn::Set(d, windows.of(place, 2)[dz]), both, sums);
            }
        }
        kernel.finish(place, {hn::GetLane(hn::SumOfLanes(d, sums))});
    }
}

template <class Kernel>
HWY_INLINE void run_part(const Kernel& kernel, Part part) {
    if constexpr (Kernel::shape == kernels::Shape::group) {
        struct alignas(64) Line {
            double values[cluster];
        };
        std::vector<Line> scratch((kernel.scratch_bytes() + sizeof(Line) - 1) / sizeof(Line));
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
