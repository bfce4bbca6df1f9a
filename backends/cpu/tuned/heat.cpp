// Highway includes this file once for each instruction set, and picks one at run time.

// The rule takes wide vectors but is always inlined, so no calling convention is involved.
#pragma GCC diagnostic ignored "-Wpsabi"

#include "cpu/tuned/heat.hpp"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "cpu/tuned/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tuned/heat.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wavelane::cpu::HWY_NAMESPACE {
namespace {

using Pass = kernels::WindowPass<kernels::HeatRule>;
constexpr Index line = kernels::PaddedGrid::line_values;

/// Rows that go through all steps together.
constexpr Index band_rows = 8;
/// With the deepest pass, a ring then takes 0.6 MB, which a second-level cache holds.
constexpr Index widest_strip = 1000;

struct alignas(64) Line {
    std::array<double, line> values;
};

constexpr int lanes = std::max<int>(2, HWY_LANES(double));
/// Rows that are updated side by side, as many as the registers hold.
constexpr int joint_rows = lanes == 8 ? 4 : 2;
using Vector [[gnu::vector_size(lanes * sizeof(double)), gnu::may_alias]] = double;

/// `lanes` values of the pair, starting at the `First`.
template <int First, int... Lane>
HWY_INLINE Vector shifted(Vector low, Vector high, std::integer_sequence<int, Lane...> /*lanes*/) {
    return __builtin_shufflevector(low, high, (First + Lane)...);
}

/// Each inner row's new values replace the row before it. Side neighbours come from registers,
/// since an unaligned load would cross a cache line. Half a row is fetched ahead, from `wanted`.
HWY_INLINE void update_rows(const kernels::HeatRule rule,
                            const std::array<double*, joint_rows + 2> rows, Index from, Index to,
                            const double* wanted) {
    constexpr auto all = std::make_integer_sequence<int, lanes>();
    const auto at = [&rows](int row, std::ptrdiff_t x) {
        return reinterpret_cast<Vector*>(rows[row] + x);
    };
    Vector previous[joint_rows];
    Vector centres[joint_rows];
    for (int k = 0; k < joint_rows; ++k) {
        previous[k] = *at(k + 1, from - lanes);
        centres[k] = *at(k + 1, from);
    }
    for (std::ptrdiff_t x = from; x < to; x += lanes, wanted += lanes / 2) {
        __builtin_prefetch(wanted, 0, 2);
        Vector south = *at(0, x);
#pragma GCC unroll 4
        for (int k = 0; k < joint_rows; ++k) {
            const Vector centre = centres[k];
            const Vector north = k + 1 < joint_rows ? centres[k + 1] : *at(k + 2, x);
            centres[k] = *at(k + 1, x + lanes);
            *at(k, x) = rule(centre, shifted<lanes - 1>(previous[k], centre, all),
                             shifted<1>(centre, centres[k], all), south, north);
            previous[k] = south = centre;
        }
    }
}

/// Time skewing (Wonnacott, 2000) down a strip of columns. Row y after s steps lies in slot y − s
/// of a ring, so a step overwrites the southern neighbour, which nothing needs any more.
class Strip {
public:
    Strip(const Pass& pass, Index width)
        : pass_(pass),
          halo_((pass.steps + line - 1) / line * line),
          stride_(((width + 2 * halo_) / line + 2) | 1),
          slots_(2 * pass.steps + band_rows),
          ring_(stride_ * slots_) {}

    /// Computes the columns [left, right) of the rows of `part`.
    void sweep(Index left, Index right, Part part) {
        first_ = std::max(left - halo_, 0);
        const Index end = std::min(right + halo_, pass_.grid.pitch());
        const int steps = pass_.steps;
        for (Index y = 0; y < slots_; ++y) {
            row(y, 0)[end - first_] = 0;
        }
        for (Index top = part.first - steps; top < part.end + steps; top += band_rows) {
            const Index bottom = top + band_rows;
            for (Index y = top; y < bottom; ++y) {
                load(y, end);
            }
            halves_fetched_ = 0;
            for (int step = 1; step <= steps; ++step) {
                // The halo's edge is wrong, by one more column at each step.
                const Index reach = (steps - step + line - 1) / line * line;

                advance(top - step, step, std::max(left - reach, 0) - first_,
                        std::min(right + reach, end) - first_);
            }
            for (Index y = std::max(top - steps, part.first);
                 y < std::min(bottom - steps, part.end); ++y) {
                std::copy_n(row(y, steps) + (left - first_), right - left,
                            pass_.to + std::ptrdiff_t{y} * pass_.grid.pitch() + left);
            }
        }
    }

private:
    [[nodiscard]] Index slot(Index y, int step) const { return (y - step + 2 * slots_) % slots_; }
    double* row_in(Index slot) {
        return reinterpret_cast<double*>(ring_.data() + slot * stride_ + 1);
    }
    double* row(Index y, int step) { return row_in(slot(y, step)); }

    void load(Index y, Index end) {
        if (pass_.grid.has_row(y)) {
            std::copy_n(pass_.from + std::ptrdiff_t{y} * pass_.grid.pitch() + first_, end - first_,
                        row(y, 0));
        } else {
            std::fill_n(row(y, 0), end - first_, 0.0);
        }
    }

    /// Half a row that this band will store or the next will load. Asking for it while the steps
    /// run hides the time of memory.
    const double* next_wanted(Index top, Index width) {
        const Index half = halves_fetched_++;
        const bool stored = half < 2 * band_rows;
        const Index y = top + half / 2 - (stored ? pass_.steps : 0);
        if (half >= 4 * band_rows || !pass_.grid.has_row(y)) {
            return row_in(0);
        }
        return (stored ? pass_.to : pass_.from) + std::ptrdiff_t{y} * pass_.grid.pitch() + first_ +
               half % 2 * width / 2;
    }

    void advance(Index top, int step, Index from, Index to) {
        const Index outside = std::clamp(pass_.grid.columns - first_, from, to);
        Index start = slot(top, step);
        const auto wrapped = [this](Index slot) { return slot < slots_ ? slot : slot - slots_; };
        for (Index y = top; y < top + band_rows;
             y += joint_rows, start = wrapped(start + joint_rows)) {
            std::array<double*, joint_rows + 2> rows{};
            for (int k = 0; k < joint_rows + 2; ++k) {
                rows[k] = row_in(wrapped(start + k));
            }
            update_rows(pass_.rule, rows, from, to, next_wanted(top + step, to - from));
            for (int k = 0; k < joint_rows; ++k) {
                std::fill(rows[k] + (pass_.grid.has_row(y + k) ? outside : from), rows[k] + to,
                          0.0);
            }
        }
    }

    Pass pass_;
    Index halo_;
    Index
        stride_;  ///< In lines, with a zero one at each end. Odd, so rows use different cache sets.
    Index slots_;
    Index halves_fetched_ = 0;
    std::vector<Line> ring_;
    Index first_ = 0;  ///< The column at which the rows begin.
};

}  // namespace

[[gnu::flatten]] void run_heat_pass(const Pass& pass, Part part) {
    const Index lines = pass.grid.pitch() / line;
    const Index strips = (pass.grid.pitch() - 1) / widest_strip + 1;
    Strip strip(pass, (lines / strips + 1) * line);
    for (Index k = 0; k < strips && part.first < part.end; ++k) {
        strip.sweep(lines * k / strips * line, lines * (k + 1) / strips * line, part);
    }
}

/// Where cells in a row have their neighbours at the same distances, so do whole vectors of them.
template <class Distance>
[[gnu::flatten]] void run_cells(const kernels::HeatTableStep<Distance> kernel, Part part) {
    const auto load = [&kernel](Index at) {
        Vector values;
        std::memcpy(&values, kernel.from + at, sizeof(values));
        return values;
    };
    for (Index i = part.first; i < part.end; i += lanes) {
        const Index end = std::min(i + lanes, part.end);
        if (end - i < lanes || std::memcmp(kernel.table + i, kernel.table + i + 1,
                                           (lanes - 1) * sizeof(*kernel.table)) != 0) {
            for (Index cell = i; cell < end; ++cell) {
                kernel(cell);
            }
            continue;
        }
        const auto beside = [&](int face) {
            const Index distance = kernel.table[i].distances[face];
            return distance != 0 ? load(i + distance) : Vector{};
        };
        const Vector values = kernel.rule(load(i), beside(0), beside(1), beside(2), beside(3));
        std::memcpy(kernel.to + i, &values, sizeof(values));
    }
}

void run_near_cells(const kernels::HeatTableStep<std::int16_t>& kernel, Part part) {
    run_cells(kernel, part);
}
void run_far_cells(const kernels::HeatTableStep<Index>& kernel, Part part) {
    run_cells(kernel, part);
}

}  // namespace wavelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavelane::cpu {

HWY_EXPORT(run_heat_pass);
HWY_EXPORT(run_near_cells);
HWY_EXPORT(run_far_cells);

void launch_tuned(const Team& team, const kernels::HeatTableStep<std::int16_t>& kernel, Index n) {
    team.run(n, [&](Part part) { HWY_DYNAMIC_DISPATCH(run_near_cells)(kernel, part); });
}

void launch_tuned(const Team& team, const kernels::HeatTableStep<Index>& kernel, Index n) {
    team.run(n, [&](Part part) { HWY_DYNAMIC_DISPATCH(run_far_cells)(kernel, part); });
}

void launch_tuned(const Team& team, const kernels::HeatSteps& kernel, Index /*n*/) {
    // Each thread repeats `depth` rows of its neighbours' work, so thin parts take fewer steps.
    constexpr int deepest = 32;
    const int depth = std::clamp(kernel.grid.rows / team.parts() / 4, 2, deepest);
    kernels::for_each_pass(kernel, depth, [&](const auto& pass) {
        team.run(pass.grid.rows, [&](Part part) {
            HWY_DYNAMIC_DISPATCH(run_heat_pass)(pass, part);
        });
    });
}

}  // namespace wavelane::cpu
#endif
