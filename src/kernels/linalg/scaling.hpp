#pragma once

// The prepared matrix is diag(weights) × A × diag(units). A row that fixes a value has a unit of
// zero, which takes its row and its column out. These kernels read a matrix's stored values, and
// their vectors go on over the ghosts.

#include <cmath>

#include "kernels/linalg/diagonal.hpp"
#include "kernels/linalg/inspect.hpp"

namespace wavelane::kernels {

/// A product a_ij a_ji under this part of a_ii a_jj may be no more than the rounding of an
/// assembly.
inline constexpr double noise_pair = 1e-22;

struct ExtractDiagonal {
    static constexpr const char* name = "extract-diagonal";
    static constexpr Shape shape = Shape::index;
    Csr matrix;
    double* diagonal;

    HOST_DEVICE void operator()(Index i) const {
        const Csr::Row row = matrix.row(i);
        double found = 0;
        for (Index k = 0; k < row.length; ++k) {
            found = row.column(k) == i ? row.values[k] : found;
        }
        diagonal[i] = found;
    }
    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(12) + per_item(n, 8); }
};

/// Stores a_ji in the place of each a_ij. Those of the ghost columns come from their owners.
struct FindMirrorEntries {
    static constexpr const char* name = "find-mirror-entries";
    static constexpr Shape shape = Shape::index;
    Csr matrix;
    const Offset* ghost_starts;
    const double* ghost_mirrors;
    double* mirrors;

    HOST_DEVICE void operator()(Index i) const {
        Offset ghost = 0;
        for (Offset entry = matrix.offsets[i]; entry < matrix.ends[i]; ++entry) {
            const Index j = matrix.columns[entry];
            mirrors[entry] =
                j < matrix.rows ? matrix.at(j, i) : ghost_mirrors[ghost_starts[i] + ghost++];
        }
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.pass(32); }
};

/// Adds up, over a sample of rows, how far each one's couplings are from their mirrors: from 0 for
/// a symmetric row to 1 for pure convection. Other ranks' columns are left out.
struct MeasureSkew : Summing {
    static constexpr const char* name = "measure-skew";
    Csr matrix;
    double* result;

    HOST_DEVICE double operator()(Index sample) const {
        const auto i = static_cast<Index>(scramble(sample + 1) % matrix.rows);
        const Csr::Row row = matrix.row(i);
        double differences = 0;
        double magnitudes = 0;
        for (Index k = 0; k < row.length && row.column(k) < matrix.rows; ++k) {
            const double mirror = matrix.at(row.column(k), i);
            differences += std::fabs(row.values[k] - mirror);
            magnitudes += row.column(k) != i ? std::fabs(row.values[k]) + std::fabs(mirror) : 0;
        }
        return magnitudes > 0 ? differences / magnitudes : 0;
    }
    static Cost cost(Index n) { return per_item(n, 500); }
};

/// Gives both rows of each complex equation the first one's value.
struct EqualizePairs {
    static constexpr const char* name = "equalize-pairs";
    static constexpr Shape shape = Shape::index;
    double* values;

    HOST_DEVICE void operator()(Index pair) const {
        values[2 * Offset{pair} + 1] = values[2 * Offset{pair}];
    }
    static Cost cost(Index n) { return per_item(n, 16); }
};

/// A matrix beside its transpose and its diagonal.
struct MirroredCsr {
    Csr matrix;
    const double* mirrors;
    const double* diagonal;
};

/// Gives a unit of zero to the rows that fix a value, and of one to the others. Counts the former.
/// A diagonal may dwarf its row merely by the unit of its unknown, but no unit changes
/// a_ij a_ji / (a_ii a_jj), so that must be negligible too.
struct FindFixedRows : MirroredCsr, Summing {
    static constexpr const char* name = "find-fixed-rows";
    double* units;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        double couplings = 0;
        for (Offset entry = matrix.offsets[i]; entry < matrix.ends[i]; ++entry) {
            couplings += matrix.columns[entry] != i ? std::fabs(matrix.values[entry]) : 0;
        }
        bool fixed = diagonal[i] != 0 && couplings <= negligible_coupling * std::fabs(diagonal[i]);
        for (Offset entry = matrix.offsets[i]; fixed && entry < matrix.ends[i]; ++entry) {
            const Index j = matrix.columns[entry];
            fixed = j == i || std::fabs(matrix.values[entry] / diagonal[i] * mirrors[entry]) <=
                                  negligible_coupling * std::fabs(diagonal[j]);
        }
        units[i] = fixed ? 0 : 1;
        return fixed ? 1 : 0;
    }
    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(12, 1) + per_item(n, 16); }
};

/// y = mask × first^p × second^q, for powers of 0, ±1/2 and ±1. Null stands for ones. Signs are
/// dropped, but for that of `sign`; a zero counts as one, but in the mask.
struct ScaleByPowers {
    static constexpr const char* name = "scale-by-powers";
    static constexpr Shape shape = Shape::index;
    struct Power {
        const double* base = nullptr;
        double exponent = 1;

        [[nodiscard]] HOST_DEVICE double at(Index i) const {
            if (base == nullptr || base[i] == 0 || exponent == 0) {
                return 1;
            }
            const double size =
                std::fabs(exponent) < 1 ? std::sqrt(std::fabs(base[i])) : std::fabs(base[i]);
            return exponent < 0 ? 1 / size : size;
        }
    };
    const double* mask;
    const double* sign;
    Power first;
    Power second;
    double* y;

    HOST_DEVICE void operator()(Index i) const {
        const double size = mask[i] != 0 ? first.at(i) * second.at(i) : 0;
        y[i] = sign != nullptr && sign[i] < 0 ? -size : size;
    }
    static Cost cost(Index n) { return per_item(n, 40, 4); }
};

struct Asymmetry {
    double beyond_rounding = 0;
    double lopsided = 0;  ///< Pairs of entries of which one dwarfs the other.
};

/// Counts the entries of diag(weights) × A that differ from their mirrors, in rows that remain.
struct CountAsymmetry : MirroredCsr {
    static constexpr const char* name = "count-asymmetry";
    static constexpr Shape shape = Shape::reduction;
    using Value = Asymmetry;
    /// Of the entries themselves. It allows for a file that was printed with seven digits.
    static constexpr double rounding = 1e-6;
    static constexpr double lopsided_ratio = 16;
    const double* weights;
    Value* result;

    HOST_DEVICE static Value join(const Value& a, const Value& b) {
        return {a.beyond_rounding + b.beyond_rounding, a.lopsided + b.lopsided};
    }
    HOST_DEVICE Value operator()(Index i) const {
        Value found;
        const double own = std::fabs(weights[i] * diagonal[i]);
        for (Offset entry = matrix.offsets[i]; weights[i] != 0 && entry < matrix.ends[i]; ++entry) {
            const Index j = matrix.columns[entry];
            if (weights[j] == 0) {
                continue;
            }
            const double forth = weights[i] * matrix.values[entry];
            const double back = weights[j] * mirrors[entry];
            const double gap = std::fabs(forth - back);
            const double low = smaller(std::fabs(forth), std::fabs(back));
            const double other = std::fabs(weights[j] * diagonal[j]);
            // The middle test spares most entries the divisions.
            const bool same = gap <= rounding * low || (gap <= rounding * larger(own, other) &&
                                                        (gap / own) * (gap / other) <= noise_pair);
            found.beyond_rounding += same ? 0 : 1;
            found.lopsided += !same && low > 0 && gap > lopsided_ratio * low ? 1 : 0;
        }
        return found;
    }
    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(20, 8) + per_item(n, 16); }
};

/// Σ_i |A v|_i / (|A| v)_i, which is small if the matrix nearly annihilates v.
struct MeasureImbalance : Summing {
    static constexpr const char* name = "measure-imbalance";
    Csr matrix;
    const double* v;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const Csr::Row row = matrix.row(i);
        double sum = 0;
        double magnitudes = 0;
        for (Index k = 0; k < row.length; ++k) {
            const double term = row.values[k] * v[row.column(k)];
            sum += term;
            magnitudes += std::fabs(term);
        }
        return v[i] != 0 && magnitudes > 0 ? std::fabs(sum) / magnitudes : 0;
    }
    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(12, 3) + per_item(n, 8); }
};

/// Finds the weights that give each row a positive diagonal and magnitudes that add up to one.
/// Returns the range of those sums as they were.
struct EquilibrateRows : Ranging {
    static constexpr const char* name = "equilibrate-rows";
    Csr matrix;
    const double* diagonal;
    const double* units;
    double* weights;
    Range* result;

    HOST_DEVICE Range operator()(Index i) const {
        const Csr::Row row = matrix.row(i);
        double magnitudes = 0;
        for (Index k = 0; k < row.length; ++k) {
            magnitudes += std::fabs(row.values[k]) * units[row.column(k)];
        }
        const bool remains = units[i] != 0 && magnitudes > 0;
        weights[i] = remains ? (diagonal[i] < 0 ? -1 : 1) / magnitudes : units[i];
        return remains ? Range{magnitudes, magnitudes} : Range{};
    }
    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(12, 2) + per_item(n, 24); }
};

/// The range of the prepared diagonal's magnitudes, in the rows that remain and have one. Where
/// `with_signs`, it is that of the values.
struct ScaledDiagonalRange : Ranging {
    static constexpr const char* name = "scaled-diagonal-range";
    const double* diagonal;
    const double* weights;
    const double* units;
    bool with_signs;
    Range* result;

    HOST_DEVICE Range operator()(Index i) const {
        const double value = weights[i] * diagonal[i] * units[i];
        const double size = with_signs ? value : std::fabs(value);
        if (std::isnan(value)) {
            return {0, HUGE_VAL};
        }
        return units[i] != 0 && diagonal[i] != 0 ? Range{size, size} : Range{};
    }
    static Cost cost(Index n) { return per_item(n, 24, 2); }
};

/// Stores the prepared matrix's values. A fixed row keeps only a diagonal of the others' size.
struct FillScaled {
    static constexpr const char* name = "fill-scaled";
    static constexpr Shape shape = Shape::index;
    Csr matrix;
    const double* weights;
    const double* units;
    double fixed_diagonal;
    double* values;

    HOST_DEVICE void operator()(Index i) const {
        for (Offset entry = matrix.offsets[i]; entry < matrix.ends[i]; ++entry) {
            const Index j = matrix.columns[entry];
            values[entry] = j == i && units[i] == 0 ? fixed_diagonal
                                                    : weights[i] * matrix.values[entry] * units[j];
        }
    }
    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(20, 2) + per_item(n, 16); }
};

}  // namespace wavelane::kernels
