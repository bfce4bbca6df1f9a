#pragma once

#include <optional>

#include "io/dealt_list.hpp"
#include "io/input_stream.hpp"

namespace wavelane::io {

/// Putting a table in order, or telling its precision, takes a second copy.
inline constexpr int bytes_per_table_value = 2 * sizeof(double);

/// Vectors in the order of their file, before the ranks take their rows.
struct Table {
    GlobalIndex rows = 0;
    GlobalIndex count = 0;
    DealtList<double> values;
    bool by_row = false;
    bool has_labels = false;  ///< Each row then begins with a number that belongs to no vector.
    /// The first of several vectors counts the rows, and the file does not say that it is labels.
    bool counts_rows = false;
    bool names_columns = false;
};

/// Fails unless a table of this shape holds vectors of `known_rows`, if that is given. One vector
/// may also be a row.
void check_vector_length(const InputStream& input, GlobalIndex rows, GlobalIndex count,
                         std::optional<GlobalIndex> known_rows);

/// A first vector that counts the rows may be their numbers. This fails, unless a heading or the
/// shortness of the table speaks for a vector, and then it warns.
void check_row_numbers(InputStream& input, const Table& table);

/// Collective: the rows that each rank names.
Vectors take_rows(Table table, Window window);

/// The same for one vector that was saved as a row.
Vectors take_from_row(Table table, Window window);

}  // namespace wavelane::io
