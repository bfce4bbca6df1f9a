#include "direct/triplets.hpp"

namespace wavelane::direct {
namespace {

/// Calls `take(row, column, value)` for all entries, or for those of a symmetric lower triangle.
template <class Take>
void for_each_triplet(const ScalarMatrix& matrix, const Take& take) {
    matrix.visit([&](const auto& rows) {
        for (Index i = 0; i < rows.size(); ++i) {
            const Index last = matrix.is_symmetric() ? i : rows.size();
            for (Offset k = rows.offsets[i]; k < rows.offsets[i + 1] && rows.columns[k] <= last;
                 ++k) {
                take(i, rows.columns[k], rows.values[k]);
            }
        }
    });
}

}  // namespace

Triplets::Triplets(const ScalarMatrix& matrix, double scale)
    : complex(matrix.is_complex()), symmetric(matrix.is_symmetric()), size(matrix.size()) {
    const Offset most = symmetric ? (matrix.entries() + size) / 2 : matrix.entries();
    rows.reserve(most);
    columns.reserve(most);
    for_each_triplet(matrix, [&](Index row, Index column, auto /*value*/) {
        rows.push_back(row + 1);
        columns.push_back(column + 1);
    });
    values.resize(count() * (complex ? 2 : 1));
    take_values(matrix, scale);
}

bool Triplets::take_values(const ScalarMatrix& matrix, double scale) {
    if (complex != matrix.is_complex() || symmetric != matrix.is_symmetric()) {
        return false;
    }
    auto next = values.begin();
    for_each_triplet(matrix, [&](Index /*row*/, Index /*column*/, auto value) {
        *next++ = scale * std::real(value);
        if (complex) {
            *next++ = scale * std::imag(value);
        }
    });
    full_diagonal = matrix.has_full_diagonal();
    return true;
}

bool Triplets::looks_definite() const {
    if (complex || !symmetric) {
        return false;
    }
    Index positive = 0;
    double trace = 0;
    double couplings = 0;
    for (Offset k = 0; k < count(); ++k) {
        (rows[k] == columns[k] ? trace : couplings) += values[k];
        positive += rows[k] == columns[k] && values[k] > 0 ? 1 : 0;
    }
    constexpr double rounding = 1e-9;
    return positive == size && trace + 2 * couplings > -rounding * trace;
}

}  // namespace wavelane::direct
