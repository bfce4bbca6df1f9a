#pragma once

// A floating part is a connected part of a symmetric matrix whose rows all add up to zero. The
// vector that is constant on it lies in the null space.

#include <cmath>

#include "kernels/atomic.hpp"
#include "kernels/linalg/inspect.hpp"

namespace wavelane::kernels {

/// Marks the root of each tree that has a row which is empty or does not add up to zero.
struct AnchorTrees {
    static constexpr const char* name = "anchor-trees";
    static constexpr Shape shape = Shape::index;
    Csr matrix;
    const Index* roots;
    Index* anchored;

    HOST_DEVICE void operator()(Index i) const {
        const Csr::Row row = matrix.row(i);
        double sum = 0;
        double magnitudes = 0;
        for (Index k = 0; k < row.length; ++k) {
            sum += row.values[k];
            magnitudes += std::fabs(row.values[k]);
        }
        if (magnitudes == 0 || std::fabs(sum) > balanced_sum * magnitudes) {
            atomic_max(anchored + roots[i], 1);
        }
    }
    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(8, 2) + per_item(n, 4); }
};

/// Counts the rows without couplings whose diagonal may be what rounding left of a zero. A small
/// floating part ends as such a row in a hierarchy whose finest entries reach about one.
struct CountVanishedRows : Summing {
    static constexpr const char* name = "count-vanished-rows";
    static constexpr double vanishing_diagonal = 1e-12;
    Csr matrix;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const Csr::Row row = matrix.row(i);
        for (Index k = 0; k < row.length; ++k) {
            if (std::fabs(row.value(k)) > (row.column(k) == i ? vanishing_diagonal : 0)) {
                return 0;
            }
        }
        return 1;
    }
    static Cost cost(Index n) { return per_item(n, 28); }
};

/// Doubles the diagonal of the listed rows.
struct PinRows {
    static constexpr const char* name = "pin-rows";
    static constexpr Shape shape = Shape::index;
    Csr matrix;
    const Index* rows;
    double* values;

    HOST_DEVICE void operator()(Index k) const {
        const Index i = rows[k];
        for (Offset entry = matrix.offsets[i]; entry < matrix.ends[i]; ++entry) {
            values[entry] *= matrix.columns[entry] == i ? 2 : 1;
        }
    }
    static Cost cost(Index n) { return per_item(n, 64); }
};

/// Adds up a vector over each chunk of a list of rows.
struct SumChunks {
    static constexpr const char* name = "sum-chunks";
    static constexpr Shape shape = Shape::index;
    const Index* starts;
    const Index* rows;
    const double* x;
    double* sums;
    Index listed;

    HOST_DEVICE void operator()(Index chunk) const {
        double sum = 0;
        for (Index place = starts[chunk]; place < starts[chunk + 1]; ++place) {
            sum += x[rows[place]];
        }
        sums[chunk] = sum;
    }
    [[nodiscard]] Cost cost(Index n) const { return per_item(listed, 12, 1) + per_item(n, 12); }
};

/// Takes each part's mean out of x, and finds x·x. A row in no floating part has the part -1.
struct SubtractPartMeans : Summing {
    static constexpr const char* name = "subtract-part-means";
    const Index* parts;
    const double* means;
    double* x;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const double value = x[i] - (parts[i] >= 0 ? means[parts[i]] : 0);
        x[i] = value;
        return value * value;
    }
    static Cost cost(Index n) { return per_item(n, 20, 3); }
};

}  // namespace wavelane::kernels
