#include "direct/triplets.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <optional>

namespace wavelane::direct {
namespace {

/// Assembly and scaling round mirrored entries apart by this much. Refinement makes up for it.
constexpr double rounding_of_mirrors = 1e-13;

template <class Scalar>
struct Rows {
    std::span<const Offset> offsets;
    std::span<const Index> columns;
    std::span<const Scalar> values;

    [[nodiscard]] Index size() const { return static_cast<Index>(offsets.size()) - 1; }
};

struct ComplexRows {
    std::vector<Offset> offsets{0};
    std::vector<Index> columns;
    std::vector<std::complex<double>> values;

    /// Appends what a real row says: a and −b from the upper row of a block, b and a from the
    /// lower.
    void append(const CsrView& matrix, Index row) {
        for (Offset k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
            const Index column = matrix.columns[k];
            if (std::ssize(columns) == offsets.back() || columns.back() != column / 2) {
                columns.push_back(column / 2);
                values.emplace_back();
            }
            const double value = matrix.values[k];
            values.back() += column % 2 == row % 2
                                 ? std::complex<double>(value)
                                 : std::complex<double>(0, row % 2 == 0 ? -value : value);
        }
        offsets.push_back(std::ssize(columns));
    }
};

std::optional<ComplexRows> as_complex(const CsrView& matrix) {
    if (matrix.rows() % 2 != 0) {
        return std::nullopt;
    }
    ComplexRows upper;
    ComplexRows lower;
    for (Index row = 0; row < matrix.rows(); row += 2) {
        const Offset first = upper.offsets.back();
        lower.offsets.resize(1);
        lower.columns.clear();
        lower.values.clear();
        upper.append(matrix, row);
        lower.append(matrix, row + 1);
        if (!std::ranges::equal(std::span(upper.columns).subspan(first), lower.columns) ||
            !std::ranges::equal(std::span(upper.values).subspan(first), lower.values)) {
            return std::nullopt;
        }
    }
    return upper;
}

double magnitude(double value) {
    return std::fabs(value);
}
double magnitude(std::complex<double> value) {
    return std::fabs(value.real()) + std::fabs(value.imag());
}

/// Going down the rows meets each row's entries right of the diagonal in their order. Columns that
/// do not ascend only make the answer false.
template <class Scalar>
bool is_symmetric(const Rows<Scalar>& matrix) {
    std::vector<Offset> next(matrix.size());
    std::vector<double> diagonal(matrix.size());
    for (Index i = 0; i < matrix.size(); ++i) {
        Offset end = matrix.offsets[i];
        for (; end < matrix.offsets[i + 1] && matrix.columns[end] <= i; ++end) {
            diagonal[i] = matrix.columns[end] == i ? std::sqrt(magnitude(matrix.values[end])) : 0;
        }
        next[i] = end;
        for (Offset k = matrix.offsets[i]; k < end && matrix.columns[k] < i; ++k) {
            const Index j = matrix.columns[k];
            const Offset mirror = next[j]++;
            if (mirror == matrix.offsets[j + 1] || matrix.columns[mirror] != i ||
                magnitude(matrix.values[k] - matrix.values[mirror]) >
                    rounding_of_mirrors *
                        std::max(magnitude(matrix.values[k]), diagonal[i] * diagonal[j] / 100)) {
                return false;
            }
        }
    }
    return std::ranges::equal(next, matrix.offsets.subspan(1));
}

template <class Scalar>
void fill(Triplets& triplets, const Rows<Scalar>& matrix, double scale) {
    triplets.size = matrix.size();
    triplets.symmetric = is_symmetric(matrix);
    const std::size_t most =
        triplets.symmetric ? (matrix.columns.size() + matrix.size()) / 2 : matrix.columns.size();
    triplets.rows.reserve(most);
    triplets.columns.reserve(most);
    triplets.values.reserve(most * (triplets.complex ? 2 : 1));
    for (Index i = 0; i < matrix.size(); ++i) {
        for (Offset k = matrix.offsets[i]; k < matrix.offsets[i + 1]; ++k) {
            if (triplets.symmetric && matrix.columns[k] > i) {
                break;
            }
            triplets.rows.push_back(i + 1);
            triplets.columns.push_back(matrix.columns[k] + 1);
            triplets.values.push_back(scale * std::real(matrix.values[k]));
            if (triplets.complex) {
                triplets.values.push_back(scale * std::imag(matrix.values[k]));
            }
        }
    }
}

}  // namespace

Triplets::Triplets(const CsrView& matrix, double scale) {
    if (const std::optional<ComplexRows> pairs = as_complex(matrix)) {
        complex = true;
        fill(*this, Rows<std::complex<double>>{pairs->offsets, pairs->columns, pairs->values},
             scale);
    } else {
        fill(*this, Rows<double>{matrix.row_offsets, matrix.columns, matrix.values}, scale);
    }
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

bool Triplets::is_zero(Offset entry) const {
    return complex ? values[2 * entry] == 0 && values[2 * entry + 1] == 0 : values[entry] == 0;
}

bool Triplets::has_zero_line() const {
    constexpr std::uint8_t as_row = 1;
    constexpr std::uint8_t as_column = 2;
    constexpr std::uint8_t as_both = as_row | as_column;
    std::vector<std::uint8_t> used(size);
    for (Offset k = 0; k < count(); ++k) {
        if (!is_zero(k)) {
            used[rows[k] - 1] |= symmetric ? as_both : as_row;
            used[columns[k] - 1] |= symmetric ? as_both : as_column;
        }
    }
    return std::ranges::count(used, as_both) < size;
}

bool Triplets::has_full_diagonal() const {
    Index found = 0;
    for (Offset k = 0; k < count(); ++k) {
        found += rows[k] == columns[k] && !is_zero(k) ? 1 : 0;
    }
    return found == size;
}

}  // namespace wavelane::direct
