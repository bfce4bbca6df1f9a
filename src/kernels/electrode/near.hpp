#pragma once

// The short-range part of the fast method.

#include "kernels/electrode/cells.hpp"

namespace wavelane::kernels::electrode {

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
