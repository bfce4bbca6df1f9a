#pragma once

// Classical multigrid's choice of coarse points, by PMIS (De Sterck, Yang and Heys, 2006). Points
// that many others depend on are elected in rounds, and those that depend on them become fine.

#include <cmath>
#include <cstdint>

#include "kernels/atomic.hpp"
#include "kernels/linalg/csr.hpp"
#include "kernels/linalg/vector.hpp"

namespace wavelane::kernels {

/// A point's state, apart from the positive key of one that is undecided.
inline constexpr Index coarse_point = -1;
inline constexpr Index fine_point = 0;

/// Row i depends strongly on the columns whose entries are at most −thresholds[i] (Ruge and Stüben,
/// 1987).
struct Dependencies {
    Csr matrix;
    double* thresholds;

    template <class Visit>
    HOST_DEVICE void for_each(Index i, Visit visit) const {
        const Csr::Row row = matrix.row(i);
        const double threshold = thresholds[i];
        for (Index k = 0; k < row.length; ++k) {
            if (-row.value(k) >= threshold && row.column(k) != i) {
                visit(row.column(k), row.value(k));
            }
        }
    }
};

/// Sets the thresholds, and counts in `influence` the rows that depend on each point. A strong link
/// to another rank is taken to go both ways.
struct FindDependencies : Dependencies {
    static constexpr const char* name = "find-dependencies";
    static constexpr Shape shape = Shape::index;
    /// A smoother alone solves a row whose couplings are under this part of its diagonal.
    static constexpr double least_coupling = 0.1;
    double fraction;
    Index* influence;

    HOST_DEVICE void operator()(Index i) const {
        const Csr::Row row = matrix.row(i);
        double diagonal = 0;
        double strongest = 0;
        double couplings = 0;
        for (Index k = 0; k < row.length; ++k) {
            const bool own = row.column(k) == i;
            diagonal = own ? row.value(k) : diagonal;
            strongest = larger(strongest, own ? 0 : -row.value(k));
            couplings += larger(0.0, own ? 0 : -row.value(k));
        }
        const bool coupled = diagonal > 0 && couplings > least_coupling * diagonal;
        thresholds[i] = coupled ? fraction * strongest : HUGE_VAL;
        for_each(i, [&](Index j, double) { atomic_add(influence + (j < matrix.rows ? j : i), 1); });
    }
    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(16) + per_item(n, 8); }
};

/// Turns each point's influence into its key, whose low bits break ties.
struct StartSplitting {
    static constexpr const char* name = "start-splitting";
    static constexpr Shape shape = Shape::index;
    const double* thresholds;
    std::uint32_t first_row;
    Index* states;

    HOST_DEVICE void operator()(Index i) const {
        constexpr int random_bits = 20;
        const auto tie =
            static_cast<Index>(scramble(scramble(first_row + i + 1)) >> (32 - random_bits));
        const Index key = 1 + (smaller(states[i], 2000) << random_bits) + tie;
        states[i] = thresholds[i] == HUGE_VAL ? fine_point : key;
    }
    static Cost cost(Index n) { return per_item(n, 16); }
};

struct SplittingRound : Dependencies {
    static constexpr Shape shape = Shape::index;
    Index* states;
    Index* beaten;  ///< The last round in which a neighbour had a higher key.
    Index round;

    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(16.0 / round) + per_item(n, 8); }
};

/// Of two undecided points with a strong link, marks the one with the lower key.
struct CompareKeys : SplittingRound {
    static constexpr const char* name = "compare-keys";

    HOST_DEVICE void operator()(Index i) const {
        const Index key = states[i];
        if (key <= fine_point) {
            return;
        }
        for_each(i, [&](Index j, double) {
            const Index other = states[j];
            const Index loser = other > key ? i : j;
            if (other > fine_point && loser < matrix.rows && (other != key || j < i)) {
                atomic_store(beaten + loser, round);
            }
        });
    }
};

struct ElectCoarsePoints : SplittingRound {
    static constexpr const char* name = "elect-coarse-points";

    HOST_DEVICE void operator()(Index i) const {
        if (states[i] > fine_point && beaten[i] != round) {
            states[i] = coarse_point;
        }
    }
};

/// A point that depends on a coarse one becomes fine. Counts those that stay undecided.
struct SettleFinePoints : SplittingRound, Summing {
    static constexpr const char* name = "settle-fine-points";
    static constexpr Shape shape = Shape::reduction;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        if (states[i] <= fine_point) {
            return 0;
        }
        bool served = false;
        for_each(i, [&](Index j, double) { served |= atomic_load(states + j) == coarse_point; });
        if (served) {
            atomic_store(states + i, fine_point);
        }
        return served ? 0 : 1;
    }
};

/// Turns the scanned flags into global columns of the next level, and −1 for the fine points.
struct NumberCoarsePoints {
    static constexpr const char* name = "number-coarse-points";
    static constexpr Shape shape = Shape::index;
    const Index* states;
    GlobalIndex first;
    GlobalIndex* numbers;

    HOST_DEVICE void operator()(Index i) const {
        numbers[i] = states[i] == coarse_point ? first + numbers[i] : -1;
    }
    static Cost cost(Index n) { return per_item(n, 20); }
};

}  // namespace wavelane::kernels
