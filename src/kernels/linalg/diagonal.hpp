#pragma once

#include <cmath>

#include "kernels/linalg/csr.hpp"
#include "kernels/linalg/vector.hpp"

namespace wavelane::kernels {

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

/// Counts, in a sample of rows, those with two neighbours that are coupled to each other. A graph
/// without such triangles, as of finite volumes on a grid, attains Gershgorin's bound.
struct CountTriangles : Summing {
    static constexpr const char* name = "count-triangles";
    static constexpr Index longest_row = 9;
    Csr matrix;
    double* result;

    HOST_DEVICE double operator()(Index sample) const {
        const auto i = static_cast<Index>(scramble(sample + 1) % matrix.rows);
        const Csr::Row row = matrix.row(i);
        bool found = row.length > longest_row;
        for (Index k = 0; k < row.length && !found; ++k) {
            const Index j = row.column(k);
            for (Index other = k + 1; other < row.length && j != i && j < matrix.rows; ++other) {
                found |= row.column(other) != i && matrix.at(j, row.column(other)) != 0;
            }
        }
        return found ? 1 : 0;
    }
    static Cost cost(Index n) { return per_item(n, 200); }
};

}  // namespace wavelane::kernels
