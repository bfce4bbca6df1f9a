#pragma once

// HPCG's kernels as its specification states them, on compressed rows in natural order.

#include "kernels/linalg/csr.hpp"
#include "kernels/linalg/vector.hpp"

namespace wavelane::kernels {

HOST_DEVICE double row_product(const Csr::Row& row, const double* x) {
    double sum = 0;
    for (Index k = 0; k < row.length; ++k) {
        sum += row.value(k) * x[row.column(k)];
    }
    return sum;
}

/// y = A x, and x·y.
struct ReferenceMultiply : Summing {
    static constexpr const char* name = "hpcg-reference-spmv";
    Csr matrix;
    const double* x;
    double* y;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const double sum = row_product(matrix.row(i), x);
        y[i] = sum;
        return x[i] * sum;
    }
    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(12, 2) + per_item(n, 16, 2); }
};

/// The coarse right-hand side: b − A x at the injected points.
struct ReferenceRestrict {
    static constexpr const char* name = "hpcg-reference-restrict";
    static constexpr Shape shape = Shape::index;
    Csr matrix;
    const Index* injected;
    const double* b;
    const double* x;
    double* coarse_b;

    HOST_DEVICE void operator()(Index i) const {
        coarse_b[i] = b[injected[i]] - row_product(matrix.row(injected[i]), x);
    }
    [[nodiscard]] Cost cost(Index n) const {
        const double length = static_cast<double>(matrix.nonzeros) / matrix.rows;
        return per_item(n, 28 + 12 * length, 2 * length) + per_item(matrix.rows, 8);
    }
};

/// Adds the coarse solution at the injected points.
struct ReferenceProlong {
    static constexpr const char* name = "hpcg-reference-prolong";
    static constexpr Shape shape = Shape::index;
    const Index* injected;
    const double* coarse_x;
    double* x;

    HOST_DEVICE void operator()(Index i) const { x[injected[i]] += coarse_x[i]; }
    static Cost cost(Index n) { return per_item(n, 28, 1); }
};

}  // namespace wavelane::kernels
