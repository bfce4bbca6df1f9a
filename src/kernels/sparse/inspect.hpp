#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/sparse/csr.hpp"
#include "kernels/sparse/vector.hpp"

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
    Offset bandwidth = 0;      ///< The furthest that a row reaches to the right.
    double smallest_diagonal = HUGE_VAL;  ///< In magnitude, among those that are not zero.
    double largest_diagonal = 0;
    double largest_row = 0;    ///< Sum of magnitudes.
    double largest_ratio = 0;  ///< Of a row's couplings to its diagonal.
    /// The smallest coupling or row sum that is not zero, as a part of its row's diagonal.
    double weakest_link = HUGE_VAL;
    double total = 0;      ///< Sum of all entries, which is the energy of the constant vector.
    double couplings = 0;  ///< Sum of all off-diagonal magnitudes.
    double asymmetry_probe = 0;  ///< Σ a_ij w_ij for pseudo-random w_ij = −w_ji.
    /// The same sum over each entry's leading bits, modulo 2³². It sees the smallest entries too,
    /// and is zero if all agree with their mirrors to four digits.
    std::uint32_t asymmetry_hash = 0;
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
            larger(a.bandwidth, b.bandwidth),
            smaller(a.smallest_diagonal, b.smallest_diagonal),
            larger(a.largest_diagonal, b.largest_diagonal),
            larger(a.largest_row, b.largest_row),
            larger(a.largest_ratio, b.largest_ratio),
            smaller(a.weakest_link, b.weakest_link),
            a.total + b.total,
            a.couplings + b.couplings,
            a.asymmetry_probe + b.asymmetry_probe,
            a.asymmetry_hash + b.asymmetry_hash};
}

/// Checks a caller's arrays, reading nothing outside them, and gathers what `auto` decides by.
struct Inspect {
    static constexpr const char* name = "inspect";
    static constexpr Shape shape = Shape::reduction;
    using Value = Findings;
    Csr matrix;
    GlobalIndex first_row = 0;
    const GlobalIndex* ghosts = nullptr;  ///< The global numbers of the ghost columns.
    Findings* result = nullptr;

    HOST_DEVICE static Findings join(const Findings& a, const Findings& b) { return joined(a, b); }

    HOST_DEVICE Findings operator()(Index i) const {
        Findings found;
        const Offset first = matrix.offsets[i];
        const Offset end = matrix.ends[i];
        if (first < 0 || end < first || end > matrix.nonzeros) {
            found.first_malformed_row = i;
            return found;
        }
        constexpr std::uint64_t beyond_float = (std::uint64_t{1} << 29U) - 1;
        const GlobalIndex row = first_row + i;
        std::uint64_t bits = 0;
        std::uint64_t least_bits = UINT64_MAX;
        std::uint32_t highest = 0;
        Index previous = -1;
        bool unsorted = false;
        double diagonal = 0;
        double left = 0;
        double right = 0;
        double sum = 0;
        for (Offset entry = first; entry < end; ++entry) {
            const Index j = matrix.columns[entry];
            const double value = matrix.values[entry];
            highest = larger(highest, static_cast<std::uint32_t>(j));
            unsorted |= j <= previous;
            previous = j;
            bits |= std::bit_cast<std::uint64_t>(value);
            // Without its sign and less one, a zero wraps around to the largest number.
            least_bits = smaller(least_bits, (std::bit_cast<std::uint64_t>(value) << 1U) - 1);
            sum += value;
            const GlobalIndex column = global(j);
            if (column < row) {
                left += std::fabs(value);
                const std::int32_t weight = pair_weight(column, row);
                found.asymmetry_probe += value * (weight * 0x1p-31);
                found.asymmetry_hash += leading_bits(value) * weight;
            } else if (column > row) {
                right += std::fabs(value);
                const std::int32_t weight = pair_weight(row, column);
                found.asymmetry_probe -= value * (weight * 0x1p-31);
                found.asymmetry_hash -= leading_bits(value) * weight;
                found.bandwidth = larger(found.bandwidth, column - row);
            } else {
                diagonal = value;
            }
        }

        found.total = sum;
        found.couplings = left + right;
        found.largest_diagonal = std::fabs(diagonal);
        found.largest_row = found.couplings + found.largest_diagonal;
        if (highest >= static_cast<std::uint32_t>(matrix.width()) ||
            !std::isfinite(found.largest_row)) {
            found.first_malformed_row = i;
        }
        found.first_unsorted_row = unsorted ? i : Findings::none;
        found.positive_diagonals = diagonal > 0 ? 1 : 0;
        found.negative_diagonals = diagonal < 0 ? 1 : 0;
        found.empty_rows = found.largest_row == 0 ? 1 : 0;
        found.unbalanced_rows = std::fabs(sum) > balanced_sum * found.largest_row ? 1 : 0;
        found.inexact_rows = (bits & beyond_float) != 0 ? 1 : 0;
        found.rows_reaching_left = left > 0 ? 1 : 0;
        found.rows_reaching_right = right > 0 ? 1 : 0;
        const double along_diagonal = diagonal < 0 ? diagonal - sum : sum - diagonal;
        found.opposing_rows = along_diagonal > -0.6 * found.couplings ? 1 : 0;
        // Entries that were assembled in float add up to zero only to about 1e-7.
        constexpr double float_rounding = 1e-6;
        found.deficient_rows =
            along_diagonal < -(1 + float_rounding) * found.largest_diagonal ? 1 : 0;
        found.largest_ratio = HUGE_VAL;
        if (diagonal != 0) {
            const double inverse = 1 / found.largest_diagonal;
            const auto least = std::bit_cast<double>((least_bits + 1) >> 1U);
            found.smallest_diagonal = found.largest_diagonal;
            found.largest_ratio = found.couplings * inverse;
            found.lone_rows = found.largest_ratio <= negligible_coupling ? 1 : 0;
            found.weakest_link =
                inverse * (found.unbalanced_rows > 0 ? smaller(least, std::fabs(sum)) : least);
        }
        return found;
    }

    [[nodiscard]] HOST_DEVICE GlobalIndex global(Index column) const {
        const std::uint32_t ghost = static_cast<std::uint32_t>(column) - matrix.rows;
        return ghost < static_cast<std::uint32_t>(matrix.ghosts) ? ghosts[ghost]
                                                                 : first_row + column;
    }
    HOST_DEVICE static std::int32_t pair_weight(GlobalIndex low, GlobalIndex high) {
        return static_cast<std::int32_t>(scramble(static_cast<std::uint32_t>(low) * 0x2545F491U +
                                                  static_cast<std::uint32_t>(high)));
    }
    /// The offset keeps round numbers away from where the bits change.
    HOST_DEVICE static std::uint32_t leading_bits(double value) {
        return static_cast<std::uint32_t>((std::bit_cast<std::uint64_t>(value) + 0x6A09E667F3U) >>
                                          40U);
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.pass(12, 4); }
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

struct Range {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
};

/// Base of the reductions that find a range.
struct Ranging {
    static constexpr Shape shape = Shape::reduction;
    using Value = Range;
    HOST_DEVICE static Range join(const Range& a, const Range& b) {
        return {smaller(a.low, b.low), larger(a.high, b.high)};
    }
};

/// The range of the factors by which a diagonal has grown, from its inverses.
template <class T>
struct DiagonalGrowth : Ranging {
    static constexpr const char* name = "diagonal-growth";
    const T* before;
    const T* after;
    Range* result;

    HOST_DEVICE Range operator()(Index i) const {
        const double growth = after[i] != 0 ? before[i] / after[i] : 0;
        return {growth, growth};
    }
    static Cost cost(Index n) { return per_item(n, 2 * sizeof(T), 1); }
};

/// Stores D⁻¹, with `for_zero` where the diagonal is zero, and finds Gershgorin's bound on the
/// eigenvalues of D⁻¹A.
template <class T>
struct InvertDiagonal : Maximizing {
    static constexpr const char* name = "invert-diagonal";
    Csr matrix;
    T for_zero;
    T* inverse;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const Csr::Row row = matrix.row(i);
        double diagonal = 0;
        double magnitudes = 0;
        for (Index k = 0; k < row.length; ++k) {
            diagonal = row.column(k) == i ? row.values[k] : diagonal;
            magnitudes += std::fabs(row.values[k]);
        }
        if (diagonal == 0) {
            inverse[i] = for_zero;
            return 0;
        }
        inverse[i] = static_cast<T>(1 / (row.scale * diagonal));
        return magnitudes / std::fabs(diagonal);
    }
    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(12, 1) + per_item(n, sizeof(T)); }
};

}  // namespace wavelane::kernels
