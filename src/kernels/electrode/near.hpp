#pragma once

// The short-range sum through cell lists, over every periodic image within the cut-off.

#include "kernels/electrode/math.hpp"

namespace wavelane::kernels::electrode {

struct CellAxis {
    double origin;
    double side;
    Index count;

    /// It counts on past the ends, and stops far from the limits of an Index.
    [[nodiscard]] HOST_DEVICE Index cell(double coordinate) const {
        const double place = std::floor((coordinate - origin) / side);
        return static_cast<Index>(larger(-1e9, smaller(place, 1e9)));
    }
    [[nodiscard]] HOST_DEVICE Index image(Index cell) const {
        return (cell >= 0 ? cell : cell - count + 1) / count;
    }
    /// The distance from a cell to an interval.
    [[nodiscard]] HOST_DEVICE double gap(Index cell, double low, double high) const {
        const double start = origin + cell * side;
        return larger(0.0, larger(start - high, low - start - side));
    }
};

struct Source {
    Site site;
    Index number;  ///< Of its charge.
};

/// Sources, sorted by cell with z running fastest.
struct Cells {
    CellAxis x;
    CellAxis y;
    CellAxis z;
    Periods periods;
    const Index* starts;
    const Source* sources;
};

template <int Width, class Visit>
HOST_DEVICE void visit_run(const Cells& cells, Index begin, Index end, const Site& shift,
                           const Sites& targets, Index first, double cutoff, Visit& visit) {
    for (Index place = begin; place < end; ++place) {
        const Source& source = cells.sources[place];
        const double x = source.site.x + shift.x;
        const double y = source.site.y + shift.y;
        const double z = source.site.z + shift.z;
        double squares[Width];
        Offset within = 0;
        EACH_LANE for (int k = 0; k < Width; ++k) {
            const double dx = targets.x[first + k] - x;
            const double dy = targets.y[first + k] - y;
            const double dz = targets.z[first + k] - z;
            squares[k] = dx * dx + dy * dy + dz * dz;
            within |= squares[k] < cutoff * cutoff ? 1 : 0;
        }
        if (within != 0) {
            visit(source, squares);
        }
    }
}

/// Calls `visit(source, squares)` for each image of a source that is within the cut-off of any of
/// `Width` targets, with its square distances to them.
template <int Width, class Visit>
HOST_DEVICE void visit_neighbours(const Cells& cells, const Sites& targets, Index first,
                                  double cutoff, Visit& visit) {
    Site low = targets[first];
    Site high = low;
    for (int k = 1; k < Width; ++k) {
        const Site site = targets[first + k];
        low = {smaller(low.x, site.x), smaller(low.y, site.y), smaller(low.z, site.z), 0};
        high = {larger(high.x, site.x), larger(high.y, site.y), larger(high.z, site.z), 0};
    }
    const bool slab = cells.periods.slab();
    const Index first_y = cells.y.cell(low.y - cutoff);
    const Index last_y = cells.y.cell(high.y + cutoff);
    const Index last_x = cells.x.cell(high.x + cutoff);
    for (Index ix = cells.x.cell(low.x - cutoff); ix <= last_x; ++ix) {
        const double dx = cells.x.gap(ix, low.x, high.x);
        for (Index iy = first_y; iy <= last_y; ++iy) {
            const double dy = cells.y.gap(iy, low.y, high.y);
            const double left = cutoff * cutoff - dx * dx - dy * dy;
            if (left <= 0) {
                continue;
            }
            const Index image_x = cells.x.image(ix);
            const Index image_y = cells.y.image(iy);
            const Index column =
                (ix - image_x * cells.x.count) * cells.y.count + iy - image_y * cells.y.count;
            const Index* starts = cells.starts + column * cells.z.count;
            const Index bottom = cells.z.cell(low.z - std::sqrt(left));
            const Index top = cells.z.cell(high.z + std::sqrt(left));
            const Index last_image = slab ? 0 : cells.z.image(top);
            for (Index image = slab ? 0 : cells.z.image(bottom); image <= last_image; ++image) {
                const Index from = larger(bottom - image * cells.z.count, 0);
                const Index to = smaller(top - image * cells.z.count + 1, cells.z.count);
                const Site shift{image_x * cells.periods.x, image_y * cells.periods.y,
                                 image * cells.periods.z, 0};
                if (from < to) {
                    visit_run<Width>(cells, starts[from], starts[to], shift, targets, first, cutoff,
                                     visit);
                }
            }
        }
    }
}

/// The screened potentials of a source on `Width` targets, and zero beyond the cut-off.
template <int Width>
HOST_DEVICE void screen(const double* squares, const double* spreads, double source_spread,
                        double alpha, double cutoff, double* entries) {
    // erfc(6) is below a double's rounding, and most pairs are further apart than that.
    Offset overlapping = 0;
    EACH_LANE for (int k = 0; k < Width; ++k) {
        overlapping |= squares[k] < 36 * (spreads[k] + source_spread) ? 1 : 0;
    }
    if (overlapping != 0) {
        EACH_LANE for (int k = 0; k < Width; ++k) {
            const double entry = screened_potential(squares[k], alpha, spreads[k] + source_spread);
            entries[k] = squares[k] < cutoff * cutoff ? entry : 0;
        }
    } else {
        EACH_LANE for (int k = 0; k < Width; ++k) {
            const double r = std::sqrt(squares[k]);
            const double entry = gaussian_tail(alpha * r) / r;
            entries[k] = squares[k] < cutoff * cutoff ? entry : 0;
        }
    }
}

/// What the three kernels below have in common.
struct NearPairs {
    Cells cells;
    Sites targets;
    double alpha;
    double cutoff;
    double neighbours;  ///< An estimate for each target, for the cost.
};

/// The potential of charges that are used once, without a stored matrix.
struct NearPotential {
    static constexpr const char* name = "near-potential";
    static constexpr Shape shape = Shape::index;
    static constexpr int width = cluster;
    NearPairs pairs;
    const double* charges;
    double* potentials;

    template <int Width>
    struct Adder {
        const NearPotential& kernel;
        Index first;
        double sums[Width]{};

        HOST_DEVICE void operator()(const Source& source, const double* squares) {
            double entries[Width];
            screen<Width>(squares, kernel.pairs.targets.spread + first, source.site.spread,
                          kernel.pairs.alpha, kernel.pairs.cutoff, entries);
            const double charge = kernel.charges[source.number];
            EACH_LANE for (int k = 0; k < Width; ++k) {
                sums[k] += entries[k] * charge;
            }
        }
    };
    template <int Width>
    HOST_DEVICE void run(Index first) const {
        Adder<Width> adder{*this, first};
        visit_neighbours<Width>(pairs.cells, pairs.targets, first, pairs.cutoff, adder);
        for (int k = 0; k < Width; ++k) {
            potentials[first + k] = adder.sums[k];
        }
    }
    HOST_DEVICE void operator()(Index i) const { run<1>(i); }
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, 40 + pairs.neighbours * sizeof(Source) / cluster, 90 * pairs.neighbours);
    }
};

/// Counts each cluster's columns. It reaches a little further than FillNear, whose rounding may
/// differ.
struct CountNear {
    static constexpr const char* name = "count-near";
    static constexpr Shape shape = Shape::index;
    NearPairs pairs;
    Offset* counts;

    struct Counter {
        Offset count = 0;
        HOST_DEVICE void operator()(const Source& /*source*/, const double* /*squares*/) {
            ++count;
        }
    };
    HOST_DEVICE void operator()(Index i) const {
        Counter counter;
        visit_neighbours<cluster>(pairs.cells, pairs.targets, i * cluster,
                                  pairs.cutoff * (1 + 1e-9), counter);
        counts[i] = counter.count;
    }
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, pairs.neighbours * sizeof(Source), 8 * cluster * pairs.neighbours);
    }
};

/// Fills a cluster's rows of the matrix that NearProduct takes.
struct FillNear {
    static constexpr const char* name = "fill-near";
    static constexpr Shape shape = Shape::index;
    NearPairs pairs;
    const Offset* starts;
    Index* columns;
    double* values;

    struct Writer {
        const FillNear& kernel;
        Index first;
        Offset next;

        HOST_DEVICE void operator()(const Source& source, const double* squares) {
            screen<cluster>(squares, kernel.pairs.targets.spread + first, source.site.spread,
                            kernel.pairs.alpha, kernel.pairs.cutoff,
                            kernel.values + next * cluster);
            kernel.columns[next++] = source.number;
        }
    };
    HOST_DEVICE void operator()(Index i) const {
        Writer writer{*this, i * cluster, starts[i]};
        visit_neighbours<cluster>(pairs.cells, pairs.targets, i * cluster, pairs.cutoff, writer);
        for (Offset spare = writer.next; spare < starts[i + 1]; ++spare) {
            columns[spare] = 0;
            for (int k = 0; k < cluster; ++k) {
                values[spare * cluster + k] = 0;
            }
        }
    }
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, pairs.neighbours * (sizeof(Source) + 68),
                        90 * cluster * pairs.neighbours);
    }
};

/// y = A x, where the rows of a cluster share their columns (Páll and Hess, 2013).
struct NearProduct {
    static constexpr const char* name = "near-product";
    static constexpr Shape shape = Shape::index;
    static constexpr int width = cluster;
    const Offset* starts;  ///< Each cluster's first entry.
    const Index* columns;
    const double* values;  ///< One for each row of the cluster, entry by entry.
    Offset entries;
    Rounding narrow;
    const double* x;
    double* y;

    /// Adds every `step`th entry of the rows, from the `skipped`th on.
    template <int Width>
    HOST_DEVICE void add_entries(Index first, int skipped, int step, double* sums) const {
        const double* rows = values + first % cluster;
        const Offset end = starts[first / cluster + 1];
        for (Offset entry = starts[first / cluster] + skipped; entry < end; entry += step) {
            const double factor = x[columns[entry]];
            EACH_LANE for (int k = 0; k < Width; ++k) {
                sums[k] += narrow(rows[entry * cluster + k]) * factor;
            }
        }
    }
    template <int Width>
    HOST_DEVICE void run(Index first) const {
        double sums[Width]{};
        add_entries<Width>(first, 0, 1, sums);
        for (int k = 0; k < Width; ++k) {
            y[first + k] = sums[k];
        }
    }
    HOST_DEVICE void operator()(Index i) const { run<1>(i); }
    [[nodiscard]] Cost cost(Index n) const {
        const auto count = static_cast<double>(entries);
        return {count * (4 + 8 * cluster) + 16.0 * n, 2 * cluster * count};
    }
};

}  // namespace wavelane::kernels::electrode
