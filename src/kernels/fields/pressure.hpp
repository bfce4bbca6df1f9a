#pragma once

// The pressure equation of a reservoir: in each cell, the sum of its equations in which the cell's
// other unknowns cancel. These are the quasi-IMPES weights (Lacroix, Vassilevski and Wheeler,
// 2001).

#include <array>
#include <cmath>

#include "kernels/amg/strength.hpp"

namespace wavelane::kernels {

/// The matrix of a row for each cell, with those weights in the columns of its equations. They
/// solve Dᵀw = e for the cell's block D. Their magnitudes are then made to add up to one, which
/// keeps the size of the equations, and so the pressure's couplings nearly symmetric. Without
/// `columns`, it only counts them.
struct FindPressureWeights {
    static constexpr const char* name = "find-pressure-weights";
    static constexpr Shape shape = Shape::index;
    Csr matrix;
    int block;
    int pressure;
    Offset* offsets;
    Index* columns;
    double* values;

    using Line = std::array<double, max_block_size + 1>;
    using Augmented = std::array<Line, max_block_size>;

    /// Gauss-Jordan with row exchanges. The solution is left in the last column.
    [[nodiscard]] HOST_DEVICE bool solve(Augmented& a) const {
        for (int k = 0; k < block; ++k) {
            int best = k;
            for (int r = k + 1; r < block; ++r) {
                best = std::fabs(a[r][k]) > std::fabs(a[best][k]) ? r : best;
            }
            const double pivot = a[best][k];
            if (pivot == 0) {
                return false;
            }
            for (int c = k; c <= block; ++c) {
                const double value = a[best][c] / pivot;
                a[best][c] = a[k][c];
                a[k][c] = value;
            }
            for (int r = 0; r < block; ++r) {
                for (int c = block; c >= k && r != k; --c) {
                    a[r][c] -= a[r][k] * a[k][c];
                }
            }
        }
        return true;
    }

    HOST_DEVICE void operator()(Index cell) const {
        const Index first = cell * block;
        if (columns == nullptr) {
            offsets[cell] = block;
            return;
        }
        Augmented a;
        for (int r = 0; r < block; ++r) {
            for (int c = 0; c < block; ++c) {
                a[r][c] = matrix.scale * matrix.at(first + c, first + r);
            }
            a[r][block] = r == pressure ? 1 : 0;
        }
        const bool regular = solve(a);
        double size = 0;
        for (int r = 0; r < block; ++r) {
            a[r][block] = regular ? a[r][block] : (r == pressure ? 1 : 0);
            size += std::fabs(a[r][block]);
        }
        for (int r = 0; r < block; ++r) {
            columns[offsets[cell] + r] = first + r;
            values[offsets[cell] + r] = a[r][block] / (size > 0 ? size : 1);
        }
    }
    [[nodiscard]] Cost cost(Index n) const { return per_item(n, 40.0 * block * block); }
};

}  // namespace wavelane::kernels
