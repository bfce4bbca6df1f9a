#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "io/allocation.hpp"
#include "io/input_stream.hpp"
#include "wavelane/matrix.hpp"

namespace wavelane::io {

enum class Symmetry { general, symmetric, skew };

inline constexpr std::string_view complex_cause =
    "the values are complex, and only real systems are solved";
inline constexpr std::string_view complex_remedy = "write it as a real system of twice the size";
inline constexpr std::string_view pattern_warning =
    "the file holds a pattern without values; every entry was taken as 1";

/// The entries of a sparse matrix as a file stores them: in any order, possibly repeated, and
/// under a symmetry only one of each mirrored pair.
struct Entries {
    Index row_count = 0;
    Index column_count = 0;
    Symmetry symmetry = Symmetry::general;
    std::vector<Index> rows;
    std::vector<Index> columns;
    std::vector<double> values;

    /// Adds one of the `claimed` entries that the file's header announces.
    void add(Offset claimed, Index row, Index column, double value) {
        append_toward(claimed, rows, row);
        append_toward(claimed, columns, column);
        append_toward(claimed, values, value);
    }
};

/// Fails unless the shape allows the symmetry.
void check_shape(const InputStream& input, const Entries& entries);

/// Fails unless a table of this shape holds vectors of `known_rows`, if that is given. One vector
/// may also be a row.
void check_vector_length(const InputStream& input, Index rows, Index count,
                         std::optional<Index> known_rows);

/// Mirrors, sorts and sums the entries. Faults and assumptions are reported through `input`.
CsrMatrix to_matrix(InputStream& input, Entries entries);

/// The columns as dense vectors. `known_rows` is the length that the caller expects, if any.
Vectors to_vectors(InputStream& input, Entries entries, std::optional<Index> known_rows);

/// Sorts every row by column and sums repeated entries in the order of the file.
void sort_and_sum_rows(const InputStream& input, CsrMatrix& matrix);

/// Vectors from `values` that hold one row after the other.
Vectors vectors_from_rows(Index rows, Index count, std::vector<double> values);

}  // namespace wavelane::io
