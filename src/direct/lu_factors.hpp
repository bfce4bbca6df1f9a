#pragma once

#include <cstdint>
#include <vector>

#include "linalg/operator.hpp"

namespace wavelane::direct {

using Long = std::int64_t;

/// Compressed sparse columns in KLU's types. It wants arrays even for no entries, hence the spare.
struct Columns {
    std::vector<Long> offsets;
    std::vector<Long> rows;
    std::vector<double> values;

    Columns(Index columns, Long entries)
        : offsets(Offset{columns} + 1), rows(entries + 1), values(entries + 1) {}
};

/// A factorisation on the host, as kernels/direct/lu.hpp describes it.
struct Factors {
    Columns lower;
    Columns upper;
    Columns between_blocks;
    std::vector<Long> row_order;
    std::vector<Long> column_order;
    std::vector<Long> block_starts;
    std::vector<double> row_scales;
    std::vector<double> pivots;  ///< In place of the diagonal of `upper`.
};

/// The inverse of the factored matrix, on the device.
std::unique_ptr<linalg::Operator> make_lu_inverse(const linalg::Context& context, Factors factors);

}  // namespace wavelane::direct
