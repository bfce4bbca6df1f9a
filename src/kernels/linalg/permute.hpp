#pragma once

#include <array>

#include "kernels/linalg/csr.hpp"

namespace wavelane::kernels {

/// Renumbers rows and columns alike. New row i is old row order[i], and `places` is the inverse.
struct PermuteRows {
    static constexpr const char* name = "permute-rows";
    static constexpr Shape shape = Shape::index;
    /// Ranking takes time quadratic in a row's length.
    static constexpr Index longest_row = 512;
    Csr matrix;
    const Index* order;
    const Index* places;
    const Offset* offsets;
    Index* columns;
    double* values;

    HOST_DEVICE void operator()(Index i) const {
        const Csr::Row row = matrix.row(order[i]);
        std::array<Index, longest_row> renumbered;
        for (Index k = 0; k < row.length; ++k) {
            renumbered[k] = places[row.column(k)];
        }
        for (Index k = 0; k < row.length; ++k) {
            Index rank = 0;
            for (Index other = 0; other < row.length; ++other) {
                rank += renumbered[other] < renumbered[k] ? 1 : 0;
            }
            columns[offsets[i] + rank] = renumbered[k];
            values[offsets[i] + rank] = row.values[k];
        }
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.pass(28); }
};

/// to[i] = from[sources[i]].
struct GatherVector {
    static constexpr const char* name = "gather-vector";
    static constexpr Shape shape = Shape::index;
    const double* from;
    const Index* sources;
    double* to;

    HOST_DEVICE void operator()(Index i) const { to[i] = from[sources[i]]; }
    static Cost cost(Index n) { return per_item(n, 20); }
};

}  // namespace wavelane::kernels
