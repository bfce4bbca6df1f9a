// Highway includes this file once for each instruction set, and picks one at run time.

#include <algorithm>
#include <array>

#include "cpu/tuned/sparse.hpp"

#include "cpu/tuned/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tuned/wide.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wavelane::cpu::HWY_NAMESPACE {
namespace {

using kernels::slice_lanes;
using kernels::SliceForm;

/// The sums of a slice's rows, for all vectors. Several rows advance together, and all of a row's
/// vectors take as few registers as they fit.
template <SliceForm Form, class Kernel>
HWY_INLINE void sum_wide_rows(const Kernel& kernel, kernels::Slice slice,
                              typename Kernel::Real* sums) {
    using Real = typename Kernel::Real;
    constexpr int width = Kernel::Vectors::width;
    constexpr int lanes = std::clamp<int>(HWY_LANES(Real), 16 / sizeof(Real), width);
    constexpr int registers = width / lanes;
    constexpr int joint_rows = 8 / registers;
    using Vector [[gnu::vector_size(lanes * sizeof(Real)), gnu::aligned(16), gnu::may_alias]] =
        Real;
    slice.form = Form;
    for (int first = 0; first < slice_lanes; first += joint_rows) {
        Vector totals[joint_rows * registers] = {};
        for (Index step = 0; step < slice.width; ++step) {
            const float* values =
                kernel.matrix.values + (Offset{slice.first_step} + step) * slice_lanes + first;
            const Real* start = kernel.x + Offset{kernel.matrix.column(slice, step, first)} * width;
            if constexpr (Form == SliceForm::diagonal) {
                for (int k = 0; k < joint_rows * width; k += 64 / sizeof(Real)) {
                    __builtin_prefetch(start + slice_lanes * width + k);
                }
            }
#pragma GCC unroll 8
            for (int k = 0; k < joint_rows * registers; ++k) {
                const int row = k / registers;
                const Real* x =
                    Form == SliceForm::diagonal
                        ? start + row * width
                        : kernel.x + Offset{kernel.matrix.column(slice, step, first + row)} * width;
                totals[k] += static_cast<Real>(values[row]) *
                             reinterpret_cast<const Vector*>(x)[k % registers];
            }
        }
#pragma GCC unroll 8
        for (int k = 0; k < joint_rows * registers; ++k) {
            reinterpret_cast<Vector*>(sums + first * width)[k] = totals[k];
        }
    }
}

template <class Kernel>
[[gnu::flatten]] double run_wide(const kernels::Wide<Kernel> wide, Part part) {
    using Real = typename Kernel::Real;
    constexpr int parts = kernels::Wide<Kernel>::parts;
    const Kernel& kernel = wide.kernel;
    const auto& matrix = kernel.matrix;
    const int slice_rows = slice_lanes >> matrix.lane_shift;
    std::array<kernels::Piece<Real>, slice_lanes * parts> pieces{};
    auto* sums = reinterpret_cast<Real*>(pieces.data());
    double total = 0;
    for (Index number = part.first; number < part.end; ++number) {
        const Index first = number * slice_rows;
        const Index count = std::min(slice_rows, matrix.rows - first);
        if (matrix.slices == nullptr || matrix.tails != nullptr || matrix.lane_shift > 0) {
            for (Index row = first; row < first + count; ++row) {
                total += wide.template run<parts>(row, 0);
            }
            continue;
        }
        if (const kernels::Slice slice = matrix.slices[number]; slice.form == SliceForm::diagonal) {
            sum_wide_rows<SliceForm::diagonal>(kernel, slice, sums);
        } else if (slice.form == SliceForm::narrow) {
            sum_wide_rows<SliceForm::narrow>(kernel, slice, sums);
        } else {
            sum_wide_rows<SliceForm::wide>(kernel, slice, sums);
        }
        std::array<double, parts> shares{};
        for (Index row = 0; row < count; ++row) {
            kernels::unrolled<parts>([&](int k) {
                if constexpr (kernels::sums_rows<Kernel>) {
                    shares[k] += kernel.finish(first + row, pieces[row * parts + k], k);
                } else {
                    kernel.finish(first + row, pieces[row * parts + k], k);
                }
            });
        }
        for (const double share : shares) {
            total += share;
        }
    }
    return total;
}

template <class Kernel>
double run_if_wide(const void* arguments, Part part) {
    if constexpr (requires(Kernel wide) { wide.split; }) {
        return run_wide(*static_cast<const Kernel*>(arguments), part);
    }
    return 0;
}

template <class... Kernels>
constexpr auto make_wide_table(kernels::List<Kernels...> /*list*/) {
    return std::array{&run_if_wide<Kernels>...};
}

}  // namespace

double run_wide_part(int place, const void* kernel, Part part) {
    static constexpr auto table = make_wide_table(BatchKernels{});
    return table[place](kernel, part);
}

}  // namespace wavelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavelane::cpu {

HWY_EXPORT(run_wide_part);

double run_wide_with_simd(int place, const void* kernel, Part part) {
    return HWY_DYNAMIC_DISPATCH(run_wide_part)(place, kernel, part);
}

}  // namespace wavelane::cpu
#endif
