#pragma once

#include <vector>

#include "direct/scalar_matrix.hpp"

namespace wavelane::direct {

/// A matrix as MUMPS takes it, with rows and columns counted from one.
struct Triplets {
    /// Of scale × matrix.
    Triplets(const ScalarMatrix& matrix, double scale);

    bool complex;
    bool symmetric;  ///< Only the lower triangle is given.
    Index size;
    std::vector<Index> rows;
    std::vector<Index> columns;
    std::vector<double> values;  ///< Two for each complex entry.
    bool full_diagonal = false;

    [[nodiscard]] Offset count() const { return std::ssize(rows); }
    /// For a matrix of the same pattern. Returns false, and changes nothing, if it is no longer
    /// complex or symmetric, or has become so.
    bool take_values(const ScalarMatrix& matrix, double scale);
    /// Whether it is real and symmetric, and neither its diagonal nor its sum shows it indefinite.
    [[nodiscard]] bool looks_definite() const;
};

}  // namespace wavelane::direct
