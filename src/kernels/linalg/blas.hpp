#pragma once

// Level-1 BLAS on strided vectors.

#include <cmath>

#include "kernels/linalg/vector.hpp"

namespace wavelane::kernels {

struct Strided {
    double* first;
    Offset stride;

    HOST_DEVICE double& operator[](Index i) const { return first[i * stride]; }
};

/// w = α x + β y. Either of x and y may be w itself.
struct StridedWaxpby {
    static constexpr const char* name = "waxpby";
    static constexpr Shape shape = Shape::index;
    double alpha;
    Strided x;
    double beta;
    Strided y;
    Strided w;

    HOST_DEVICE void operator()(Index i) const { w[i] = alpha * x[i] + beta * y[i]; }
    static Cost cost(Index n) { return per_item(n, 24, 3); }
};

struct StridedDot : Summing {
    static constexpr const char* name = "ddot";
    Strided x;
    Strided y;
    double* result;

    HOST_DEVICE double operator()(Index i) const { return x[i] * y[i]; }
    static Cost cost(Index n) { return per_item(n, 16, 2); }
};

/// Squares in three ranges of magnitude, each scaled to stay representable (Blue, 1978).
struct Squares {
    static constexpr double rescale = 0x1p600;
    double small = 0;
    double medium = 0;
    double large = 0;
};

struct StridedSquares {
    static constexpr const char* name = "dnrm2";
    static constexpr Shape shape = Shape::reduction;
    using Value = Squares;
    Strided x;
    Squares* result;

    HOST_DEVICE static Squares join(const Squares& a, const Squares& b) {
        return {a.small + b.small, a.medium + b.medium, a.large + b.large};
    }
    HOST_DEVICE Squares operator()(Index i) const {
        const double size = std::fabs(x[i]);
        if (size < 0x1p-400) {
            return {(size * Squares::rescale) * (size * Squares::rescale), 0, 0};
        }
        if (size > 0x1p400) {
            return {0, 0, (size / Squares::rescale) * (size / Squares::rescale)};
        }
        return {0, size * size, 0};
    }
    static Cost cost(Index n) { return per_item(n, 8, 2); }
};

}  // namespace wavelane::kernels
