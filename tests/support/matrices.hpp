#pragma once

// Plain serial references, and matrices to try them on.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <span>
#include <vector>

#include "wavelane/matrix.hpp"

namespace wavelane::test {

using Vector = std::vector<double>;
/// A matrix under construction: a map from column to value for each row.
using Rows = std::vector<std::map<Index, double>>;

inline CsrMatrix to_csr(const Rows& rows, Index columns = -1) {
    CsrMatrix matrix{.column_count = columns < 0 ? static_cast<Index>(rows.size()) : columns};
    for (const auto& row : rows) {
        for (const auto& [column, value] : row) {
            matrix.columns.push_back(column);
            matrix.values.push_back(value);
        }
        matrix.row_offsets.push_back(matrix.nonzeros());
    }
    return matrix;
}

inline Rows to_rows(const CsrMatrix& matrix) {
    Rows rows(matrix.rows());
    for (Index i = 0; i < matrix.rows(); ++i) {
        for (Offset entry = matrix.row_offsets[i]; entry < matrix.row_offsets[i + 1]; ++entry) {
            rows[i][matrix.columns[entry]] += matrix.values[entry];
        }
    }
    return rows;
}

inline Rows transposed(const Rows& rows, Index columns = -1) {
    Rows result(columns < 0 ? rows.size() : columns);
    for (Index i = 0; i < std::ssize(rows); ++i) {
        for (const auto& [j, value] : rows[i]) {
            result[j][i] = value;
        }
    }
    return result;
}

inline Vector random_vector(Offset size, unsigned seed) {
    std::mt19937 engine(seed);
    Vector vector(size);
    std::generate(vector.begin(), vector.end(), [&] { return engine() * 0x1p-31 - 1; });
    return vector;
}

inline Vector multiply(const CsrMatrix& matrix, const Vector& x) {
    Vector y(matrix.rows());
    for (Index i = 0; i < matrix.rows(); ++i) {
        for (Offset entry = matrix.row_offsets[i]; entry < matrix.row_offsets[i + 1]; ++entry) {
            y[i] += matrix.values[entry] * x[matrix.columns[entry]];
        }
    }
    return y;
}

inline double dot(const Vector& x, const Vector& y) {
    long double sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
        sum += static_cast<long double>(x[i]) * y[i];
    }
    return static_cast<double>(sum);
}

/// A vector whose entry i is `entry(i)`.
template <class Entry>
Vector tabulate(Index size, Entry entry) {
    Vector vector(size);
    for (Index i = 0; i < size; ++i) {
        vector[i] = entry(i);
    }
    return vector;
}

/// ‖b − Ax‖ / ‖b‖ in long double.
inline double relative_residual(const CsrMatrix& matrix, const Vector& b, const Vector& x) {
    long double residual = 0;
    long double rhs = 0;
    for (Index i = 0; i < matrix.rows(); ++i) {
        long double rest = b[i];
        rhs += rest * rest;
        for (Offset entry = matrix.row_offsets[i]; entry < matrix.row_offsets[i + 1]; ++entry) {
            rest -= static_cast<long double>(matrix.values[entry]) * x[matrix.columns[entry]];
        }
        residual += rest * rest;
    }
    return static_cast<double>(std::sqrt(residual / rhs));
}

/// The largest difference, relative to the largest expected entry. NaN counts as infinite.
inline double deviation(const Vector& actual, const Vector& expected) {
    double gap = actual.size() == expected.size() ? 0 : HUGE_VAL;
    double size = 0;
    for (std::size_t i = 0; i < std::min(actual.size(), expected.size()); ++i) {
        gap = std::isnan(actual[i]) ? HUGE_VAL : std::max(gap, std::fabs(actual[i] - expected[i]));
        size = std::max(size, std::fabs(expected[i]));
    }
    return size > 0 ? gap / size : gap;
}

inline void connect(Rows& rows, Index i, Index j, double weight) {
    rows[i][j] -= weight;
    rows[j][i] -= weight;
    rows[i][i] += weight;
    rows[j][j] += weight;
}

/// The five-point Laplacian with no flux through the boundary, whose rows add up to zero.
inline Rows neumann_grid(Index side) {
    Rows rows(side * side);
    for (Index i = 0; i < side * side; ++i) {
        if (i % side > 0) {
            connect(rows, i, i - 1, 1 + 0.1 * (i % 7));
        }
        if (i >= side) {
            connect(rows, i, i - side, 1);
        }
    }
    return rows;
}

/// A connected, weighted graph Laplacian with a few grounded nodes: symmetric positive definite.
inline Rows random_network(Index size, unsigned seed, Index reach = 30) {
    std::mt19937 engine(seed);
    Rows rows(size);
    for (Index i = 0; i < size; ++i) {
        rows[i][i] += i % 50 == 0 ? 1 : 0;
        for (unsigned link = 1 + engine() % 3; link > 0 && i > 0; --link) {
            const auto back = static_cast<Index>(1 + engine() % std::min(i, reach));
            connect(rows, i, i - back, std::exp2(static_cast<double>(engine() % 600) / 100));
        }
    }
    return rows;
}

}  // namespace wavelane::test
