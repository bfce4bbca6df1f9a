#pragma once

// Small systems of the kinds that the Krylov methods differ on.

#include "support/awkward_systems.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::test {

/// Diffusion on a grid that is held all round, with an upwind flow along its rows. The flow has
/// shear, so no scaling makes the matrix symmetric.
inline Rows flow_grid(Index side, double wind) {
    Rows rows(side * side);
    for (Index i = 0; i < side * side; ++i) {
        const Index line = i / side;
        const double flow = wind * line / side;
        rows[i][i] = 4 + flow;
        if (i % side > 0) {
            rows[i][i - 1] = -1 - flow;
            rows[i - 1][i] = -1;
        }
        if (i >= side) {
            rows[i][i - side] = rows[i - side][i] = -1;
        }
    }
    return rows;
}

inline Rows shifted(Rows rows, double shift) {
    for (Index i = 0; i < std::ssize(rows); ++i) {
        rows[i][i] += shift;
    }
    return rows;
}

/// That grid at rest, with a multiplier that ties each seventh unknown to the next.
inline Rows saddle_point(Index side) {
    Rows rows = flow_grid(side, 0);
    for (Index i = 0; i + 1 < side * side; i += 7) {
        const auto multiplier = static_cast<Index>(rows.size());
        rows.push_back({{i, 1}, {i + 1, -1}});
        rows[i][multiplier] = 1;
        rows[i + 1][multiplier] = -1;
    }
    return rows;
}

/// Its products on the host. The matrix must outlive it, and may change.
inline MatrixFunction function_of(const CsrMatrix& matrix) {
    return {matrix.rows(),
            [&matrix](std::span<const double> x, std::span<double> y) {
                std::ranges::copy(multiply(matrix, {x.begin(), x.end()}), y.begin());
            },
            [&matrix](std::span<const double> x, std::span<double> y) {
                std::ranges::fill(y, 0);
                for (Index i = 0; i < matrix.rows(); ++i) {
                    for (Offset k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
                        y[matrix.columns[k]] += matrix.values[k] * x[i];
                    }
                }
            }};
}

}  // namespace wavelane::test
