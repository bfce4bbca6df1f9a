#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "kernels/linalg/csr.hpp"
#include "kernels/linalg/vector.hpp"

namespace wavelane::kernels {

/// A row may fix a value if its couplings are at most this part of its diagonal. Leaving them out
/// then changes x by less than the default tolerance.
inline constexpr double negligible_coupling = 1e-9;

/// A row adds up to zero if its sum is at most this part of its magnitudes: some tens of roundings.
inline constexpr double balanced_sum = 1e-14;

/// What one pass over a matrix finds out.
template <class Count>
struct BasicFindings {
    static constexpr Index none = INT32_MAX;

    Index first_malformed_row = none;  ///< Offsets or columns out of range, or a value not finite.
    Index first_unsorted_row = none;
    Count positive_diagonals = 0;
    Count negative_diagonals = 0;
    Count empty_rows = 0;
    Count unbalanced_rows = 0;  ///< Rows whose entries do not add up to zero.
    Count inexact_rows = 0;     ///< Rows with a value that has more digits than a float.
    Count rows_reaching_left = 0;
    Count rows_reaching_right = 0;
    Count opposing_rows = 0;   ///< Rows with sizeable couplings of the diagonal's own sign.
    Count deficient_rows = 0;  ///< Rows whose sum has the sign opposite to their diagonal's.
    Count lone_rows = 0;       ///< Rows whose couplings are negligible beside their diagonal.
    Count long_rows = 0;       ///< Rows of over ten times the mean length.
    Offset bandwidth = 0;      ///< The furthest that a row reaches to the right.
    double smallest_diagonal = HUGE_VAL;  ///< In magnitude, among those that are not zero.
    double largest_diagonal = 0;
    double largest_row = 0;    ///< Sum of magnitudes.
    double largest_ratio = 0;  ///< Of a row's couplings to its diagonal.
    /// The smallest coupling or row sum that is not zero, as a part of its row's diagonal.
    double weakest_link = HUGE_VAL;
    double total = 0;      ///< Sum of all entries, which is the energy of the constant vector.
    double couplings = 0;  ///< Sum of all off-diagonal magnitudes.
    /// A sum over the entries' leading bits in which each cancels its mirror, however small. It is
    /// zero if all pairs agree to about seven digits.
    std::uint64_t asymmetry_hash = 0;
};

using Findings = BasicFindings<Index>;
/// Of all ranks.
using WholeFindings = BasicFindings<GlobalIndex>;

template <class Count>
HOST_DEVICE BasicFindings<Count> joined(const BasicFindings<Count>& a, const Findings& b) {
    return {smaller(a.first_malformed_row, b.first_malformed_row),
            smaller(a.first_unsorted_row, b.first_unsorted_row),
            a.positive_diagonals + b.positive_diagonals,
            a.negative_diagonals + b.negative_diagonals,
            a.empty_rows + b.empty_rows,
            a.unbalanced_rows + b.unbalanced_rows,
            a.inexact_rows + b.inexact_rows,
            a.rows_reaching_left + b.rows_reaching_left,
            a.rows_reaching_right + b.rows_reaching_right,
            a.opposing_rows + b.opposing_rows,
            a.deficient_rows + b.deficient_rows,
            a.lone_rows + b.lone_rows,
            a.long_rows + b.long_rows,
            larger(a.bandwidth, b.bandwidth),
            smaller(a.smallest_diagonal, b.smallest_diagonal),
            larger(a.largest_diagonal, b.largest_diagonal),
            larger(a.largest_row, b.largest_row),
            larger(a.largest_ratio, b.largest_ratio),
            smaller(a.weakest_link, b.weakest_link),
            a.total + b.total,
            a.couplings + b.couplings,
            a.asymmetry_hash + b.asymmetry_hash};
}

/// A rank's rows, and where they stand in the whole matrix.
struct PlacedRows {
    Csr matrix;
    GlobalIndex first_row = 0;
    const GlobalIndex* ghosts = nullptr;  ///< The global numbers of the ghost columns.

    [[nodiscard]] HOST_DEVICE GlobalIndex global(Index column) const {
        const std::uint32_t ghost = static_cast<std::uint32_t>(column) - matrix.rows;
        return ghost < static_cast<std::uint32_t>(matrix.ghosts) ? ghosts[ghost]
                                                                 : first_row + column;
    }
};

/// Checks a caller's arrays, reading nothing outside them, and gathers what `auto` decides by.
struct Inspect : PlacedRows {
    static constexpr const char* name = "inspect";
    static constexpr Shape shape = Shape::reduction;
    using Value = Findings;
    Findings* result = nullptr;

    HOST_DEVICE static Findings join(const Findings& a, const Findings& b) { return joined(a, b); }

    struct RowSums {
        double diagonal = 0;
        double left = 0;
        double right = 0;
        double sum = 0;
        std::uint64_t any_bits = 0;
        /// Of the least magnitude, shifted and less one: a zero then wraps around to the largest.
        std::uint64_t least_bits = UINT64_MAX;
        std::uint64_t hash = 0;
        GlobalIndex furthest = 0;
        bool unsorted = false;
    };

    template <bool HasGhosts>
    [[nodiscard]] HOST_DEVICE RowSums walk(GlobalIndex row, Offset first, Offset end) const {
        // The offset keeps round numbers away from where the leading bits change.
        constexpr std::uint64_t offset = 0x6A09E66;
        const std::uint64_t seed = (2 * static_cast<std::uint64_t>(row) + 1) * 0x9E3779B97F4A7C15U;
        RowSums sums{.furthest = row};
        Index previous = -1;
        for (Offset entry = first; entry < end; ++entry) {
            const Index j = matrix.columns[entry];
            const double value = matrix.values[entry];
            const auto bits = std::bit_cast<std::uint64_t>(value);
            sums.unsorted |= j <= previous;
            previous = j;
            sums.any_bits |= bits;
            sums.least_bits = smaller(sums.least_bits, (bits << 1U) - 1);
            sums.sum += value;
            const GlobalIndex column = HasGhosts ? global(j) : first_row + j;
            const std::uint64_t pair = seed * (2 * static_cast<std::uint64_t>(column) + 1);
            const std::uint64_t term = (pair ^ (pair >> 32U)) * ((bits + offset) >> 28U);
            if (column < row) {
                sums.left += std::fabs(value);
                sums.hash += term;
            } else if (column > row) {
                sums.right += std::fabs(value);
                sums.hash -= term;
                sums.furthest = HasGhosts ? larger(sums.furthest, column) : column;
            } else {
                sums.diagonal = value;
            }
        }
        return sums;
    }

    [[nodiscard]] HOST_DEVICE bool columns_fit(Offset first, Offset end, bool unsorted) const {
        bool fit = true;
        for (Offset entry = unsorted ? first : larger(first, end - 1); entry < end; ++entry) {
            fit &= matrix.columns[entry] >= 0 && matrix.columns[entry] < matrix.width();
        }
        return fit;
    }

    HOST_DEVICE Findings operator()(Index i) const {
        Findings found;
        const Offset first = matrix.offsets[i];
        const Offset end = matrix.ends[i];
        if (first < 0 || end < first || end > matrix.nonzeros) {
            found.first_malformed_row = i;
            return found;
        }
        const GlobalIndex row = first_row + i;
        const RowSums sums =
            matrix.ghosts > 0 ? walk<true>(row, first, end) : walk<false>(row, first, end);
        const double diagonal = sums.diagonal;
        const double sum = sums.sum;

        found.long_rows = (end - first) * matrix.rows > 10 * matrix.nonzeros ? 1 : 0;
        found.total = sum;
        found.couplings = sums.left + sums.right;
        found.largest_diagonal = std::fabs(diagonal);
        found.largest_row = found.couplings + found.largest_diagonal;
        if (!columns_fit(first, end, sums.unsorted) || !std::isfinite(found.largest_row)) {
            found.first_malformed_row = i;
        }
        constexpr std::uint64_t beyond_float = (std::uint64_t{1} << 29U) - 1;
        found.first_unsorted_row = sums.unsorted ? i : Findings::none;
        found.positive_diagonals = diagonal > 0 ? 1 : 0;
        found.negative_diagonals = diagonal < 0 ? 1 : 0;
        found.empty_rows = found.largest_row == 0 ? 1 : 0;
        found.unbalanced_rows = std::fabs(sum) > balanced_sum * found.largest_row ? 1 : 0;
        found.inexact_rows = (sums.any_bits & beyond_float) != 0 ? 1 : 0;
        found.rows_reaching_left = sums.left > 0 ? 1 : 0;
        found.rows_reaching_right = sums.right > 0 ? 1 : 0;
        found.bandwidth = sums.furthest - row;
        found.asymmetry_hash = sums.hash;
        const double along_diagonal = diagonal < 0 ? diagonal - sum : sum - diagonal;
        found.opposing_rows = along_diagonal > -0.6 * found.couplings ? 1 : 0;
        // Entries that were assembled in float add up to zero only to about 1e-7.
        constexpr double float_rounding = 1e-6;
        found.deficient_rows =
            along_diagonal < -(1 + float_rounding) * found.largest_diagonal ? 1 : 0;
        found.largest_ratio = HUGE_VAL;
        if (diagonal != 0) {
            const double inverse = 1 / found.largest_diagonal;
            const auto least = std::bit_cast<double>((sums.least_bits + 1) >> 1U);
            found.smallest_diagonal = found.largest_diagonal;
            found.largest_ratio = found.couplings * inverse;
            found.lone_rows = found.largest_ratio <= negligible_coupling ? 1 : 0;
            found.weakest_link =
                inverse * (found.unbalanced_rows > 0 ? smaller(least, std::fabs(sum)) : least);
        }
        return found;
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.pass(12, 2); }
};

/// Σ a_ij w_ij for pseudo-random w_ij = −w_ji, whose expected size is that of A − Aᵀ.
struct ProbeAsymmetry : PlacedRows, Summing {
    static constexpr const char* name = "probe-asymmetry";
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const Csr::Row entries = matrix.row(i);
        const GlobalIndex row = first_row + i;
        double sum = 0;
        for (Index k = 0; k < entries.length; ++k) {
            const GlobalIndex column = global(entries.column(k));
            const double term =
                entries.values[k] *
                noise(static_cast<std::uint32_t>(smaller(row, column)) * 0x2545F491U +
                      static_cast<std::uint32_t>(larger(row, column)));
            sum += column < row ? term : column > row ? -term : 0;
        }
        return sum;
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.pass(12, 2); }
};

/// Counts the rows that are not made of the same whole 3 × 3 blocks as their node's first row.
struct CountPartialBlocks : Summing {
    static constexpr const char* name = "count-partial-blocks";
    Csr matrix;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const Csr::Row row = matrix.row(i);
        const Csr::Row first = matrix.row(i - i % 3);
        const Offset* starts = matrix.offsets + (i - i % 3);
        if (row.length != first.length || row.length % 3 != 0 ||
            starts[2] - starts[1] != starts[1] - starts[0]) {
            return 1;
        }
        Index misfits = 0;
        for (Index k = 0; k < row.length; k += 3) {
            const Index start = first.column(k);
            misfits |= (row.column(k) - start) | (row.column(k + 2) - start - 2);
        }
        return misfits != 0 ? 1 : 0;
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.pass(4); }
};

}  // namespace wavelane::kernels
