#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "io/input_stream.hpp"
#include "io/part.hpp"
#include "io/table.hpp"

namespace wavelane::io {

enum class Symmetry { general, symmetric, skew };

constexpr double mirror_sign(Symmetry symmetry) {
    return symmetry == Symmetry::skew ? -1.0 : 1.0;
}

inline constexpr std::string_view pattern_warning =
    "the file holds a pattern without values; every entry was taken as 1";

inline constexpr int bytes_per_entry = 2 * sizeof(Index) + sizeof(double);

struct MatrixShape {
    GlobalIndex rows = 0;
    GlobalIndex columns = 0;
    Symmetry symmetry = Symmetry::general;
};

/// The entries of a sparse matrix as a file stores them: in any order, possibly repeated, and
/// under a symmetry only one of each mirrored pair. Each rank first adds a slice of them, which
/// follows that of the rank before, and then calls `deal`.
struct Entries {
    Entries(const MatrixShape& of, const RowSplit& split)
        : shape(of), rows(split), columns(split) {}

    /// Adds one of the `claimed` entries that the file's header announces for this rank.
    void add(Offset claimed, GlobalIndex row, GlobalIndex column, double value) {
        rows.append(claimed, row);
        columns.append(claimed, column);
        append_toward(claimed, values, value);
    }

    /// Adds all entries of another list, and leaves that empty.
    void take_all(Offset claimed, Entries& other);

    /// Collective. Leaves each rank a window of the rows, and the entries that lie in it or whose
    /// mirror images do, in the order of the file.
    void deal(const RowSplit& split, int block_size = 1);

    MatrixShape shape;
    Numbers rows;
    Numbers columns;
    std::vector<double> values;
    Window window;      ///< Set by `deal`.
    Offset stored = 0;  ///< On all ranks; set by `deal`.
};

/// Fails unless the shape allows the symmetry.
void check_shape(const InputStream& input, const MatrixShape& shape);

// The rest takes entries that have been dealt.

/// Puts the entries and their mirror images in their rows, and leaves them in their order.
Part group_by_row(const RowSplit& split, Entries entries);

/// Mirrors, sorts and sums the entries. Faults and assumptions are reported through `input`.
Part to_matrix(InputStream& input, Entries entries);

/// The columns as dense vectors. `known_rows` is the length that the caller expects, if any.
Table to_vectors(InputStream& input, Entries entries, std::optional<GlobalIndex> known_rows);

/// Sorts every row by column and sums repeated entries in the order of the file.
void sort_and_sum_rows(const InputStream& input, Part& matrix);

}  // namespace wavelane::io
