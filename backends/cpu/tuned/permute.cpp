// Renumbering reads rows from all over the matrix, so each is asked for some rows before its turn.

#include <array>

#include "cpu/tuned/ranks.hpp"
#include "cpu/tuned/sparse.hpp"

namespace wavelane::cpu {
namespace {

void permute_rows(const kernels::PermuteRows kernel, Part part) {
    constexpr Index ahead = 8;
    constexpr Index values_in_line = 8;
    const kernels::Csr& matrix = kernel.matrix;
    std::array<Index, kernels::PermuteRows::longest_row + rank_padding> renumbered{};
    std::array<Index, kernels::PermuteRows::longest_row + rank_padding> ranks{};
    for (Index i = part.first; i < part.end; ++i) {
        matrix.fetch_columns_ahead(kernel.order + i, part.end - i);
        if (i + ahead < part.end) {
            const kernels::Csr::Row later = matrix.row(kernel.order[i + ahead]);
            for (Index k = 0; k < later.length + values_in_line; k += values_in_line) {
                __builtin_prefetch(later.values + k);
            }
        }
        const kernels::Csr::Row row = matrix.row(kernel.order[i]);
        for (Index k = 0; k < row.length; ++k) {
            renumbered[k] = kernel.places[row.columns[k]];
        }
        rank_keys(renumbered.data(), row.length, ranks.data());
        Index* columns = kernel.columns + kernel.offsets[i];
        double* values = kernel.values + kernel.offsets[i];
        for (Index k = 0; k < row.length; ++k) {
            columns[ranks[k]] = renumbered[k];
            values[ranks[k]] = row.values[k];
        }
    }
}

}  // namespace

void launch_tuned(const Team& team, const kernels::PermuteRows& kernel, Index n) {
    team.run(n, [&](Part part) { permute_rows(kernel, part); });
}

}  // namespace wavelane::cpu
