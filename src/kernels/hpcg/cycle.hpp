#pragma once

// HPCG's cycle on a matrix L + D + U in colour order. Each half of a symmetric sweep reads one
// triangle, because the other triangle's sums are known from the half before (Eisenstat, 1981):
//
//   forward    D y = b − L y − s       where s = U x for the x before the sweep
//   backward   D x = D y + s − U x

#include "kernels/linalg/sliced.hpp"

namespace wavelane::kernels {

/// A level's vectors from the first row of one colour on.
struct ColourVectors {
    const double* diagonal;
    const double* b;
    double* x;
    double* upper_sums;
};

/// The forward half for one colour. `matrix` is the colour's rows of L.
template <bool FromZero>
struct ForwardColour {
    static constexpr const char* name = FromZero ? "hpcg-forward-from-zero" : "hpcg-forward";
    static constexpr Shape shape = Shape::rows;
    using Real = double;
    Sliced<double> matrix;
    const double* x;
    ColourVectors own;

    HOST_DEVICE void finish(Index row, double sum) const {
        const double upper = FromZero ? 0 : own.upper_sums[row];
        own.x[row] = (own.b[row] - upper - sum) / own.diagonal[row];
    }
    [[nodiscard]] Cost cost(Index /*n*/) const {
        return matrix.product<double>(FromZero ? 3 : 4, FromZero ? 2 : 3);
    }
};

/// The backward half for one colour. `matrix` is the colour's rows of U. A sweep from zero leaves
/// its sums for the sweep that follows.
template <bool FromZero>
struct BackwardColour {
    static constexpr const char* name = FromZero ? "hpcg-backward-from-zero" : "hpcg-backward";
    static constexpr Shape shape = Shape::rows;
    using Real = double;
    Sliced<double> matrix;
    const double* x;
    ColourVectors own;

    HOST_DEVICE void finish(Index row, double sum) const {
        const double upper = FromZero ? 0 : own.upper_sums[row];
        own.x[row] += (upper - sum) / own.diagonal[row];
        if constexpr (FromZero) {
            own.upper_sums[row] = sum;
        }
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.product<double>(4, 3); }
};

/// The coarse right-hand side: the residual of the last colour, whose rows lie wholly in L + D.
struct RestrictColour {
    static constexpr const char* name = "hpcg-restrict";
    static constexpr Shape shape = Shape::rows;
    using Real = double;
    Sliced<double> matrix;
    const double* x;
    ColourVectors own;
    const Index* coarse_places;
    double* coarse_b;

    HOST_DEVICE void finish(Index row, double sum) const {
        coarse_b[coarse_places[row]] = own.b[row] - own.diagonal[row] * own.x[row] - sum;
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.product<double>(4.5, 3); }
};

/// Brings the coarse solution into the order of the fine level's last colour.
struct GatherCorrection {
    static constexpr const char* name = "hpcg-gather-correction";
    static constexpr Shape shape = Shape::index;
    const Index* coarse_places;
    const double* coarse_x;
    double* correction;

    HOST_DEVICE void operator()(Index i) const { correction[i] = coarse_x[coarse_places[i]]; }
    static Cost cost(Index n) { return per_item(n, 20); }
};

/// Adds the coarse solution to the fine level's last colour, for other ranks to see.
struct AddCorrection {
    static constexpr const char* name = "hpcg-add-correction";
    static constexpr Shape shape = Shape::index;
    const Index* coarse_places;
    const double* coarse_x;
    double* x;

    HOST_DEVICE void operator()(Index i) const { x[i] += coarse_x[coarse_places[i]]; }
    static Cost cost(Index n) { return per_item(n, 28, 1); }
};

/// Prolongation. The next sweep sees the old x only through s = U x, so the correction is added
/// there. `matrix` is the last colour's columns of U.
struct CorrectUpperSums {
    static constexpr const char* name = "hpcg-prolong";
    static constexpr Shape shape = Shape::rows;
    using Real = double;
    Sliced<double> matrix;
    const double* x;
    double* upper_sums;

    HOST_DEVICE void finish(Index row, double sum) const { upper_sums[row] += sum; }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.product<double>(2, 1); }
};

/// y = A x, and x·y. `matrix` is L + U.
struct MultiplyWithDiagonal {
    static constexpr const char* name = "hpcg-spmv";
    static constexpr Shape shape = Shape::rows;
    using Real = double;
    Sliced<double> matrix;
    const double* x;
    const double* diagonal;
    double* y;
    double* result;

    [[nodiscard]] HOST_DEVICE double finish(Index row, double sum) const {
        const double value = diagonal[row] * x[row] + sum;
        y[row] = value;
        return x[row] * value;
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.product<double>(2, 4); }
};

}  // namespace wavelane::kernels
