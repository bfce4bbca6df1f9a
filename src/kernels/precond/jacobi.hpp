#pragma once

#include <cmath>

#include "kernels/linalg/vector.hpp"

namespace wavelane::kernels {

/// z = D⁻¹ r, and r·z.
struct ScaleByDiagonal : Summing {
    static constexpr const char* name = "jacobi";
    const double* inverse_diagonal;
    const double* r;
    double* z;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const double value = inverse_diagonal[i] * r[i];
        z[i] = value;
        return r[i] * value;
    }
    static Cost cost(Index n) { return per_item(n, 24, 3); }
};

/// Drops the signs of an inverse diagonal, which makes it positive definite.
struct DropSigns {
    static constexpr const char* name = "drop-signs";
    static constexpr Shape shape = Shape::index;
    double* values;

    HOST_DEVICE void operator()(Index i) const { values[i] = std::fabs(values[i]); }
    static Cost cost(Index n) { return per_item(n, 16); }
};

}  // namespace wavelane::kernels
