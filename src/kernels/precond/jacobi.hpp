#pragma once

#include <cmath>

#include "kernels/linalg/csr.hpp"
#include "kernels/linalg/diagonal.hpp"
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

/// For the real form of a complex symmetric matrix B + iC, launched for its complex rows: the range
/// of Gershgorin's discs of C, with each row over its diagonal in B. A row without couplings has an
/// eigenvalue of its own, and is left out.
struct RangeOfDamping : Ranging {
    static constexpr const char* name = "range-of-damping";
    Csr matrix;
    Range* result;

    HOST_DEVICE Range operator()(Index pair) const {
        const Index i = 2 * pair;
        const Csr::Row row = matrix.row(i);
        double diagonal = 0;
        double centre = 0;
        double radius = 0;
        bool coupled = false;
        for (Index k = 0; k < row.length; ++k) {
            const Index j = row.column(k);
            diagonal = j == i ? std::fabs(row.values[k]) : diagonal;
            centre = j == i + 1 ? row.values[k] : centre;
            radius += j != i + 1 && j % 2 == 1 ? std::fabs(row.values[k]) : 0;
            coupled |= j / 2 != pair && row.values[k] != 0;
        }
        return coupled ? Range{(centre - radius) / diagonal, (centre + radius) / diagonal}
                       : Range{};
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.pass(6, 1); }
};

}  // namespace wavelane::kernels
