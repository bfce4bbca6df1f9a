#pragma once

// For the passes that resolve values far below the largest.

#include <cmath>

#include "kernels/linalg/csr.hpp"
#include "kernels/linalg/vector.hpp"

namespace wavelane::kernels {

/// terms = |A||x| + |b|, with the stored values.
struct MeasureTerms {
    static constexpr const char* name = "measure-terms";
    static constexpr Shape shape = Shape::index;
    Csr matrix;
    const double* b;
    const double* x;
    double* terms;

    HOST_DEVICE void operator()(Index i) const {
        const Csr::Row row = matrix.row(i);
        double sum = std::fabs(b[i]);
        for (Index k = 0; k < row.length; ++k) {
            sum += std::fabs(row.values[k] * x[row.column(k)]);
        }
        terms[i] = sum;
    }
    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(12, 2) + per_item(n, 24); }
};

/// The same for a function, from its products with two copies of x under random signs.
struct EstimateTerms {
    static constexpr const char* name = "estimate-terms";
    static constexpr Shape shape = Shape::index;
    const double* b;
    const double* x;
    const double* diagonal;
    const double* second_product;
    double* terms;  ///< Holds the first product.

    HOST_DEVICE void operator()(Index i) const {
        terms[i] = std::fabs(b[i]) + std::fabs(diagonal[i] * x[i]) +
                   larger(std::fabs(terms[i]), std::fabs(second_product[i]));
    }
    static Cost cost(Index n) { return per_item(n, 48, 3); }
};

/// Zeroes each entry of r that is at most |factor × weight × size|. Null stands for ones.
struct DropBelow {
    static constexpr const char* name = "drop-below";
    static constexpr Shape shape = Shape::index;
    double factor;
    const double* weights;
    const double* sizes;
    double* r;

    HOST_DEVICE void operator()(Index i) const {
        const double bar = factor * (weights != nullptr ? weights[i] : 1) * sizes[i];
        r[i] = std::fabs(r[i]) > std::fabs(bar) ? r[i] : 0;
    }
    static Cost cost(Index n) { return per_item(n, 32, 2); }
};

/// Zeroes the values below `least`, but for those that their rows fix.
struct FlushSmallValues {
    static constexpr const char* name = "flush-small-values";
    static constexpr Shape shape = Shape::index;
    const double* weights;  ///< They bring the known fields to one size. Null stands for ones.
    const double* units;    ///< Zero in the rows that fix a value. It may be null.
    double least;
    double* x;

    HOST_DEVICE void operator()(Index i) const {
        const bool is_small = std::fabs(x[i]) * (weights != nullptr ? weights[i] : 1) < least;
        x[i] = is_small && (units == nullptr || units[i] != 0) ? 0 : x[i];
    }
    static Cost cost(Index n) { return per_item(n, 32, 1); }
};

}  // namespace wavelane::kernels
