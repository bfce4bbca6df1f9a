#pragma once

// The entries that join a rank's rows to the points of other ranks, its ghosts.

#include "kernels/hpcg/reference.hpp"

namespace wavelane::kernels {

/// Adds a multiple of each border row's product to its target, unless that is negative.
struct AddBorder {
    static constexpr const char* name = "hpcg-add-border";
    static constexpr Shape shape = Shape::index;
    Csr border;
    const double* ghosts;
    const Index* targets;
    double factor;
    double* y;

    HOST_DEVICE void operator()(Index i) const {
        if (const Index target = targets[i]; target >= 0) {
            y[target] += factor * row_product(border.row(i), ghosts);
        }
    }
    [[nodiscard]] Cost cost(Index n) const { return border.pass(12, 2) + per_item(n, 28, 2); }
};

/// Completes y = A x and x·y, which so far hold only what the rank's own columns give.
struct MultiplyBorder : Summing {
    static constexpr const char* name = "hpcg-border-spmv";
    Csr border;
    const double* ghosts;
    const Index* rows;
    const double* x;
    double* y;
    const double* own_dot;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const double sum = row_product(border.row(i), ghosts);
        y[rows[i]] += sum;
        return x[rows[i]] * sum + (i == 0 ? *own_dot : 0);
    }
    [[nodiscard]] Cost cost(Index n) const { return border.pass(12, 2) + per_item(n, 36, 3); }
};

}  // namespace wavelane::kernels
