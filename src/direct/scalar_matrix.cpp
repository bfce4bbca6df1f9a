#include "direct/scalar_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace wavelane::direct {
namespace {

/// Assembly and scaling round mirrored entries apart by this much. Refinement makes up for it.
constexpr double rounding_of_mirrors = 1e-13;

/// Calls `take(column, value)` with what a real row says: a and −b from the upper row of a block, b
/// and a from the lower.
template <class Take>
void read_complex_row(const CsrView& matrix, Index row, const Take& take) {
    const Offset end = matrix.row_offsets[row + 1];
    const double sign = row % 2 == 0 ? -1 : 1;
    for (Offset k = matrix.row_offsets[row]; k < end;) {
        const Index block = matrix.columns[k] / 2;
        double real = 0;
        double imaginary = 0;
        for (; k < end && matrix.columns[k] / 2 == block; ++k) {
            (matrix.columns[k] % 2 == row % 2 ? real : imaginary) += matrix.values[k];
        }
        take(block, Complex(real, sign * imaginary));
    }
}

/// It has no offsets unless the matrix is the real form of a complex one.
OwnedRows<Complex> as_complex(const CsrView& matrix) {
    if (matrix.rows() % 2 != 0) {
        return {};
    }
    OwnedRows<Complex> rows{{0}};
    rows.columns.reserve(matrix.nonzeros() / 2);
    rows.values.reserve(matrix.nonzeros() / 2);
    for (Index row = 0; row < matrix.rows(); row += 2) {
        read_complex_row(matrix, row, [&](Index column, Complex value) {
            rows.columns.push_back(column);
            rows.values.push_back(value);
        });
        const Offset end = std::ssize(rows.columns);
        Offset next = rows.offsets.back();
        bool same = true;
        read_complex_row(matrix, row + 1, [&](Index column, Complex value) {
            same &= next < end && rows.columns[next] == column && rows.values[next] == value;
            ++next;
        });
        if (!same || next != end) {
            return {};
        }
        rows.offsets.push_back(end);
    }
    return rows;
}

template <class Scalar>
std::vector<double> diagonal_magnitudes(const ScalarRows<Scalar>& matrix) {
    std::vector<double> diagonal(matrix.size());
    for (Index row = 0; row < matrix.size(); ++row) {
        const std::span<const Index> columns = matrix.columns_of(row);
        if (const auto found = std::ranges::find(columns, row); found != columns.end()) {
            diagonal[row] =
                magnitude(matrix.values[matrix.offsets[row] + (found - columns.begin())]);
        }
    }
    return diagonal;
}

/// Going down the rows meets each row's entries right of the diagonal in their order. Columns that
/// do not ascend can only make it miss a symmetry.
template <class Scalar>
class SymmetryTest {
public:
    SymmetryTest(const ScalarRows<Scalar>& matrix, std::span<const double> diagonal)
        : columns_(matrix.columns.data()), values_(matrix.values), diagonal_(diagonal) {
        std::vector<Unmatched> unmatched;
        unmatched.reserve(matrix.size());
        for (Index i = 0; i < matrix.size() && found_ != Symmetry::none; ++i) {
            const Offset end = matrix.offsets[i + 1];
            Offset k = matrix.offsets[i];
            for (; k < end && columns_[k] < i; ++k) {
                Unmatched& above = unmatched[columns_[k]];
                if (!advance(columns_[k], above, i)) {
                    compare_with_zero(i, k);
                } else {
                    compare(i, k, values_[above.next++]);
                }
            }
            unmatched.push_back({k + (k < end && columns_[k] == i ? 1 : 0), end});
        }
        for (Index i = 0; i < matrix.size() && found_ != Symmetry::none; ++i) {
            advance(i, unmatched[i], matrix.size());
        }
    }

    [[nodiscard]] Symmetry found() const { return found_; }

private:
    struct Unmatched {
        Offset next;
        Offset end;
    };

    /// Returns whether the row has that column, which is then its next.
    bool advance(Index row, Unmatched& entries, Index column) {
        for (; entries.next < entries.end; ++entries.next) {
            if (columns_[entries.next] >= column) {
                return columns_[entries.next] == column;
            }
            compare_with_zero(row, entries.next);
        }
        return false;
    }

    void compare(Index row, Offset entry, const Scalar& mirror) {
        const double difference = magnitude(values_[entry] - mirror);
        if (difference > rounding_of_mirrors * magnitude(values_[entry]) &&
            difference > rounding_of_mirrors / 100 * std::sqrt(diagonal_[row]) *
                             std::sqrt(diagonal_[columns_[entry]])) {
            found_ = Symmetry::none;
        }
    }

    void compare_with_zero(Index row, Offset entry) {
        found_ = std::min(found_, Symmetry::values);
        compare(row, entry, 0);
    }

    const Index* columns_;
    const Scalar* values_;
    std::span<const double> diagonal_;
    Symmetry found_ = Symmetry::entries;
};

}  // namespace

template <class Scalar>
OwnedRows<Scalar> transpose_of(const ScalarRows<Scalar>& matrix) {
    OwnedRows<Scalar> result{std::vector<Offset>(matrix.offsets.size()),
                             std::vector<Index>(matrix.columns.size()),
                             std::vector<Scalar>(matrix.columns.size())};
    for (const Index column : matrix.columns) {
        ++result.offsets[column];
    }
    std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
    for (Index row = matrix.size() - 1; row >= 0; --row) {
        for (Offset k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
            const Offset place = --result.offsets[matrix.columns[k]];
            result.columns[place] = row;
            result.values[place] = matrix.values[k];
        }
    }
    return result;
}
template OwnedRows<double> transpose_of(const ScalarRows<double>&);
template OwnedRows<Complex> transpose_of(const ScalarRows<Complex>&);

ScalarMatrix::ScalarMatrix(const CsrView& matrix)
    : real_{matrix.row_offsets, matrix.columns, matrix.values.data()},
      complex_(as_complex(matrix)),
      diagonal_(visit([](const auto& rows) { return diagonal_magnitudes(rows); })),
      symmetry_(visit([&](const auto& rows) { return SymmetryTest(rows, diagonal_).found(); })) {}

bool ScalarMatrix::has_full_diagonal() const {
    return std::ranges::count(diagonal_, 0.0) == 0;
}

bool ScalarMatrix::has_zero_line() const {
    return visit([](const auto& rows) {
        constexpr std::uint8_t as_row = 1;
        constexpr std::uint8_t as_column = 2;
        std::vector<std::uint8_t> used(rows.size());
        for (Index row = 0; row < rows.size(); ++row) {
            for (Offset k = rows.offsets[row]; k < rows.offsets[row + 1]; ++k) {
                if (magnitude(rows.values[k]) != 0) {
                    used[row] |= as_row;
                    used[rows.columns[k]] |= as_column;
                }
            }
        }
        return std::ranges::count(used, as_row | as_column) < rows.size();
    });
}

}  // namespace wavelane::direct
