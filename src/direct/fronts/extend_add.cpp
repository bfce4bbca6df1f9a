#include "direct/fronts/extend_add.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <algorithm>

#include "direct/fronts/parallel.hpp"

namespace wavelane::direct {
namespace {

/// A thread takes so many of a child's columns at a time.
constexpr Index columns_in_task = 64;

/// Adds consecutive doubles to those of a line that have a bit.
template <int Width>
void add_spread(double* line, const double* from, unsigned bits, VectorWidth<Width> /*width*/) {
    constexpr unsigned all = 0xFF;
    if (bits == all) {
        Lanes<double, Width> sum(line);
        sum.add(Lanes<double, Width>(from));
        sum.store(line);
        return;
    }
    for (; bits != 0; bits &= bits - 1) {
        line[__builtin_ctz(bits)] += *from++;
    }
}

#ifdef __x86_64__
/// It reads a whole line's worth, which is much quicker than a load that expands.
[[gnu::target("avx512f")]] inline void add_spread(double* line, const double* from, unsigned bits,
                                                  VectorWidth<8> /*width*/) {
    _mm512_store_pd(line,
                    _mm512_load_pd(line) + _mm512_maskz_expand_pd(bits, _mm512_loadu_pd(from)));
}
#endif

}  // namespace

template <class Scalar>
ExtendAdd<Scalar>::ExtendAdd(Index most_strips, int vector_width)
    : vector_width_(vector_width),
      rows_(most_strips * tile_of<Scalar>),
      runs_of_(rows_.size()),
      runs_(most_strips + 1) {}

template <class Scalar>
void ExtendAdd<Scalar>::aim(const FrontShape& parent, std::span<const Index> border,
                            const Index* local_rows) {
    constexpr unsigned tile = tile_of<Scalar>;
    constexpr unsigned doubles = tile_of<double> / tile;
    Index run = -1;
    Index pivot_rows = 0;
    unsigned last_strip = -1;
    unsigned bits = 0;
    for (Index i = 0; i < std::ssize(border); ++i) {
        const unsigned row = rows_[i] = local_rows[border[i]];
        const bool begins = std::exchange(last_strip, row / tile) != row / tile;
        run += begins ? 1 : 0;
        bits = (begins ? 0 : bits) | (2 * doubles - 1) << (row % tile * doubles);
        runs_of_[i] = run;
        runs_[run].doubles = bits;
        runs_[run + 1].first_row = i + 1;
        pivot_rows += rows_[i] < parent.pivots ? 1 : 0;
    }
    run_count_ = run + 1;
    pivot_rows_ = pivot_rows;
    for (Run& each : std::span(runs_).first(run_count_)) {
        each.strip = rows_[each.first_row] / tile;
        each.panel_start = parent.strip_start(each.strip);
    }
}

/// A column's first run may begin above the diagonal. What that adds there is never used.
template <class Scalar>
template <bool ToPanels>
void ExtendAdd<Scalar>::add(const Front<Scalar>& child, const Front<Scalar>& parent,
                            int threads) const {
    constexpr Index tile = tile_of<Scalar>;
    const auto add_column = [&](int side, Index i, auto width) {
        const auto* from = reinterpret_cast<const Scalar*>(
            child.updates[side] + child.shape.column_start(i / tile, i % tile));
        const Index above = parent.shape.pivot_strips;
        Line<Scalar>* const lines = ToPanels ? parent.panels[side] : parent.updates[side];
        const Offset column =
            ToPanels ? rows_[i]
                     : parent.shape.column_start(rows_[i] / tile - above, rows_[i] % tile) - above;
        const Run* const end = runs_.data() + run_count_;
        for (const Run* run = runs_.data() + runs_of_[i]; run != end; ++run) {
            add_spread(reinterpret_cast<double*>(
                           lines + (column + (ToPanels ? run->panel_start : run->strip))),
                       reinterpret_cast<const double*>(from + run->first_row), run->doubles, width);
        }
    };
    const Index first = ToPanels ? 0 : pivot_rows_;
    const Index end = ToPanels ? pivot_rows_ : child.shape.border;
    for_each_task((end - first + columns_in_task - 1) / columns_in_task, threads, [&](Index task) {
        const Index start = first + task * columns_in_task;
        with_vectors(vector_width_, [&](auto width) {
            for (int side = 0; side < parent.sides; ++side) {
                for (Index i = start; i < std::min(start + columns_in_task, end); ++i) {
                    add_column(side, i, width);
                }
            }
        });
    });
}

template <class Scalar>
void ExtendAdd<Scalar>::add_to_panels(const Front<Scalar>& child, const Front<Scalar>& parent,
                                      int threads) const {
    add<true>(child, parent, threads);
}

template <class Scalar>
void ExtendAdd<Scalar>::add_to_updates(const Front<Scalar>& child, const Front<Scalar>& parent,
                                       int threads) const {
    add<false>(child, parent, threads);
}

template class ExtendAdd<double>;
template class ExtendAdd<Complex>;

}  // namespace wavelane::direct
