#pragma once

// Finding the second block of a saddle-point matrix [A Bᵀ; B −C]. Its unknowns, such as pressures,
// are the multipliers, and have the label one. Vectors go on over the ghosts.

#include <cmath>

#include "kernels/linalg/scaling.hpp"

namespace wavelane::kernels {

/// Labels and counts the rows whose value lacks the usual sign, unless they are coupled to nothing.
struct LabelBySign : Summing {
    static constexpr const char* name = "label-by-sign";
    Csr matrix;
    const double* diagonal;
    const double* values;
    double usual_sign;
    Index* labels;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const Csr::Row row = usual_sign * values[i] <= 0 ? matrix.row(i) : Csr::Row{};
        double couplings = 0;
        for (Index k = 0; k < row.length; ++k) {
            couplings += row.column(k) != i ? std::fabs(row.values[k]) : 0;
        }
        labels[i] = couplings > negligible_coupling * std::fabs(diagonal[i]) ? 1 : 0;
        return labels[i];
    }
    static Cost cost(Index n) { return per_item(n, 12); }
};

/// Over the pairs of mirrored entries in a sample of rows, each divided by its diagonal's sign.
struct SkewPairs {
    double pairs = 0;
    double skew = 0;  ///< Those of opposite signs.
    /// The mean and the mean square of |log |a_ij / a_ji|| among the latter, times their count.
    double logs = 0;
    double squared_logs = 0;
};

/// In the form [A Bᵀ; −B C] the diagonal has one sign, and the two blocks meet in pairs of entries
/// of opposite signs and one ratio. Convection gives such pairs too, but of all ratios.
struct SampleSkewPairs {
    static constexpr const char* name = "sample-skew-pairs";
    static constexpr Shape shape = Shape::reduction;
    using Value = SkewPairs;
    static constexpr Index most_entries = 256;
    Csr matrix;
    Value* result;

    HOST_DEVICE static Value join(const Value& a, const Value& b) {
        return {a.pairs + b.pairs, a.skew + b.skew, a.logs + b.logs,
                a.squared_logs + b.squared_logs};
    }
    HOST_DEVICE Value operator()(Index sample) const {
        const auto i = static_cast<Index>(scramble(sample + 1) % matrix.rows);
        const Csr::Row row = matrix.row(i);
        const double diagonal = matrix.at(i, i);
        Value found;
        for (Index k = 0; k < smaller(row.length, most_entries) && row.column(k) < matrix.rows;
             ++k) {
            const Index j = row.column(k);
            const double mirror = matrix.at(j, i);
            const double pair = row.values[k] / diagonal * (mirror / matrix.at(j, j));
            found.pairs += j != i && std::fabs(pair) > noise_pair ? 1 : 0;
            if (pair < -noise_pair) {
                const double size = std::fabs(std::log(std::fabs(row.values[k] / mirror)));
                found = join(found, {0, 1, size, size * size});
            }
        }
        return found;
    }
    static Cost cost(Index n) { return per_item(n, 1000); }
};

/// Sums over the multipliers' rows, of the matrix with its scale.
struct BlockSums {
    double rows = 0;
    double long_rows = 0;
    double with_diagonal = 0;
    double signs = 0;  ///< Of those diagonals.
    /// Rows that are coupled to nothing in A, and have no diagonal.
    double detached = 0;
    /// Over the entries b of the lower block and their mirrors m: Σ b², Σ b m and Σ m².
    double lower = 0;
    double mixed = 0;
    double upper = 0;
    /// Of the logarithms of B diag(A)⁻¹Bᵀ's diagonal, and of the A that each row meets.
    double log_schur = 0;
    double log_first = 0;
};

/// Only pairs of entries on one rank are compared, and none if the matrix is its own mirror.
struct MeasureBlocks {
    static constexpr const char* name = "measure-blocks";
    static constexpr Shape shape = Shape::reduction;
    using Value = BlockSums;
    Csr matrix;
    const double* diagonal;
    const Index* labels;
    Index long_row;
    bool symmetric;
    double ratio;  ///< Of the lower block to the mirror of the upper.
    Value* result;

    HOST_DEVICE static Value join(const Value& a, const Value& b) {
        return {
            a.rows + b.rows,          a.long_rows + b.long_rows, a.with_diagonal + b.with_diagonal,
            a.signs + b.signs,        a.detached + b.detached,   a.lower + b.lower,
            a.mixed + b.mixed,        a.upper + b.upper,         a.log_schur + b.log_schur,
            a.log_first + b.log_first};
    }
    HOST_DEVICE Value operator()(Index i) const {
        Value sums;
        if (labels[i] == 0) {
            return sums;
        }
        const Csr::Row row = matrix.row(i);
        double schur = std::fabs(matrix.scale * diagonal[i] / ratio);
        double first = 0;
        for (Index k = 0; k < row.length; ++k) {
            const Index j = row.column(k);
            if (labels[j] != 0 || diagonal[j] == 0 || row.values[k] == 0) {
                continue;
            }
            const double entry = row.value(k);
            const double pivot = std::fabs(matrix.scale * diagonal[j]);
            schur += entry / ratio * (entry / ratio / pivot);
            first = larger(first, pivot);
            // A row that fixes a value has lost its mirrors.
            const double mirror =
                symmetric ? entry : (j < matrix.rows ? matrix.scale * matrix.at(j, i) : 0);
            sums.lower += mirror != 0 ? entry * entry : 0;
            sums.mixed += entry * mirror;
            sums.upper += mirror * mirror;
        }
        sums.rows = 1;
        sums.long_rows = row.length > long_row ? 1 : 0;
        sums.with_diagonal = diagonal[i] != 0 ? 1 : 0;
        sums.signs = diagonal[i] != 0 ? std::copysign(1.0, matrix.scale * diagonal[i]) : 0;
        sums.detached = schur == 0 ? 1 : 0;
        sums.log_schur = first > 0 && schur > 0 ? std::log(schur) : 0;
        sums.log_first = first > 0 && schur > 0 ? std::log(first) : 0;
        return sums;
    }
    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(4) + per_item(n, 4); }
};

/// Labels the multipliers whose rows are long.
struct LabelLongRows {
    static constexpr const char* name = "label-long-rows";
    static constexpr Shape shape = Shape::index;
    Csr matrix;
    const Index* multipliers;
    Index long_row;
    Index* labels;

    HOST_DEVICE void operator()(Index i) const {
        labels[i] = multipliers[i] != 0 && matrix.row(i).length > long_row ? 1 : 0;
    }
    static Cost cost(Index n) { return per_item(n, 16); }
};

/// The largest sum of a row's entries in the multipliers' columns, and the largest of those
/// entries. In A's rows only their ratio counts, since an assembly leaves noise where entries
/// should vanish. A multiplier's own row must add up to zero however small it is, or its sum counts
/// as infinite.
struct MeasureMultiplierSums {
    static constexpr const char* name = "measure-multiplier-sums";
    static constexpr Shape shape = Shape::reduction;
    struct Value {
        double sum = 0;
        double entry = 0;
    };
    Csr matrix;
    const Index* labels;
    Value* result;

    HOST_DEVICE static Value join(const Value& a, const Value& b) {
        return {larger(a.sum, b.sum), larger(a.entry, b.entry)};
    }
    HOST_DEVICE Value operator()(Index i) const {
        const Csr::Row row = matrix.row(i);
        double sum = 0;
        double largest = 0;
        for (Index k = 0; k < row.length; ++k) {
            const double value = labels[row.column(k)] != 0 ? row.values[k] : 0;
            sum += value;
            largest = larger(largest, std::fabs(value));
        }
        if (labels[i] != 0) {
            return {std::fabs(sum) > balanced_sum * largest ? HUGE_VAL : 0};
        }
        return {std::fabs(sum), largest};
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.pass(12, 2); }
};

}  // namespace wavelane::kernels
