#pragma once

#include <vector>

#include "wavelane/matrix.hpp"

namespace wavelane::direct {

/// A matrix in the least form that holds it, with rows and columns counted from one.
struct Triplets {
    /// Of scale × matrix, whose columns need not ascend.
    Triplets(const CsrView& matrix, double scale);

    /// The matrix is made of blocks [a −b; b a], and each is given as the number a + ib.
    bool complex = false;
    bool symmetric = false;  ///< To rounding in every entry. Only the lower triangle is given.
    Index size = 0;
    std::vector<Index> rows;
    std::vector<Index> columns;
    std::vector<double> values;  ///< Two for each complex entry.

    [[nodiscard]] Offset count() const { return std::ssize(rows); }
    [[nodiscard]] bool is_zero(Offset entry) const;
    [[nodiscard]] bool has_pattern_of(const Triplets& other) const {
        return complex == other.complex && symmetric == other.symmetric && rows == other.rows &&
               columns == other.columns;
    }
    /// Whether it is real and symmetric, and neither its diagonal nor its sum shows it indefinite.
    [[nodiscard]] bool looks_definite() const;
    /// Whether a row or a column holds nothing but zeros.
    [[nodiscard]] bool has_zero_line() const;
    /// Whether no entry of the diagonal is zero or missing.
    [[nodiscard]] bool has_full_diagonal() const;
};

}  // namespace wavelane::direct
