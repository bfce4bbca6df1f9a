#include "io/entries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <utility>

#include "io/limits.hpp"

namespace wavelane::io {
namespace {

double mirror_sign(Symmetry symmetry) {
    return symmetry == Symmetry::skew ? -1.0 : 1.0;
}

/// Calls `stored(row, k)` for entry k and `image(row, k)` for its mirror image, for those that lie
/// in the window. The row is counted from its start.
template <typename Stored, typename Image>
void for_each_place(const Entries& entries, Offset count, Stored stored, Image image) {
    const bool mirrored = entries.shape.symmetry != Symmetry::general;
    const Window window = entries.window;
    for (Offset k = 0; k < count; ++k) {
        const GlobalIndex row = entries.rows[k];
        if (window.contains(row)) {
            stored(row - window.first, k);
        }
        if (mirrored && entries.columns[k] != row && window.contains(entries.columns[k])) {
            image(entries.columns[k] - window.first, k);
        }
    }
}

std::vector<Offset> row_offsets_of(const Entries& entries) {
    std::vector<Offset> offsets;
    resize_large(offsets, entries.window.count() + 1);
    const auto count = [&](GlobalIndex row, Offset /*k*/) { ++offsets[row + 1]; };
    for_each_place(entries, std::ssize(entries.values), count, count);
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    return offsets;
}

/// Puts `stored[k]` in the row of entry k, and `mirror(k)` in the row of its mirror image.
template <typename T, typename Stored, typename Mirror>
void fill_rows(std::vector<T>& grouped, const Entries& entries, Offset count,
               std::vector<Offset>& offsets, const Stored& stored, Mirror mirror) {
    resize_large(grouped, static_cast<std::size_t>(offsets.back()));
    for_each_place(
        entries, count,
        [&](GlobalIndex row, Offset k) { grouped[offsets[row]++] = static_cast<T>(stored[k]); },
        [&](GlobalIndex row, Offset k) { grouped[offsets[row]++] = static_cast<T>(mirror(k)); });
    // Each offset has served as its row's cursor and now marks the next row.
    std::shift_right(offsets.begin(), offsets.end(), 1);
    offsets.front() = 0;
}

bool has_rows_in_order(Entries& entries) {
    return entries.shape.symmetry == Symmetry::general && entries.rows.visit([&](const auto& rows) {
        return rows.empty() ||
               (std::ranges::is_sorted(rows) && entries.window.contains(rows.front()) &&
                entries.window.contains(rows.back()));
    });
}

template <typename Column>
void sort_and_sum(const InputStream& input, Part& matrix, std::vector<Column>& columns) {
    struct Entry {
        Column column;
        Offset position;
        double value;
    };
    std::vector<Entry> row;
    Offset first = 0;
    Offset kept = 0;
    for (Index i = 0; i < matrix.rows(); ++i) {
        const Offset last = matrix.row_offsets[i + 1];
        const std::span given(columns.begin() + first, columns.begin() + last);
        if (kept == first &&
            std::ranges::adjacent_find(given, std::greater_equal()) == given.end()) {
            first = kept = last;
            continue;
        }
        row.clear();
        for (Offset k = first; k < last; ++k) {
            row.push_back({columns[k], k, matrix.values[k]});
        }
        std::ranges::sort(row, {}, [](const Entry& e) { return std::pair(e.column, e.position); });
        for (const Entry& entry : row) {
            if (kept == matrix.row_offsets[i] || columns[kept - 1] != entry.column) {
                columns[kept] = entry.column;
                matrix.values[kept++] = entry.value;
            } else if (!std::isfinite(matrix.values[kept - 1] += entry.value)) {
                input.fail_file(fmt::format("the repeated entries at ({}, {}) sum to infinity",
                                            matrix.window.first + i + 1, entry.column + 1),
                                "scale the matrix");
            }
        }
        matrix.row_offsets[i + 1] = kept;
        first = last;
    }
    const auto trim = [kept](auto& array) {
        // A little spare room is not worth a copy.
        const bool has_much_room = array.size() - kept > array.size() / 16;
        array.resize(static_cast<std::size_t>(kept));
        if (has_much_room) {
            array.shrink_to_fit();
        }
    };
    trim(columns);
    trim(matrix.values);
}

Part compress(const InputStream& input, Entries entries) {
    Part matrix = group_by_row(input.sharing(), std::move(entries));
    sort_and_sum_rows(input, matrix);
    return matrix;
}

std::optional<double> find_entry(Part& matrix, GlobalIndex row, GlobalIndex column) {
    const Offset* offsets = &matrix.row_offsets[row - matrix.window.first];
    return matrix.columns.visit([&](const auto& columns) -> std::optional<double> {
        const auto last = columns.begin() + offsets[1];
        const auto found = std::lower_bound(columns.begin() + offsets[0], last, column);
        if (found == last || *found != column) {
            return std::nullopt;
        }
        return matrix.values[found - columns.begin()];
    });
}

/// Calls `visit(row, column, value)`.
template <typename Visit>
void for_each_entry(const Part& matrix, Visit visit) {
    for (Index i = 0; i < matrix.rows(); ++i) {
        for (Offset k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
            visit(matrix.window.first + i, matrix.columns[k], matrix.values[k]);
        }
    }
}

/// The transpose of the entries that lie in the rows of other ranks.
Entries transposed_foreign_entries(const Sharing& sharing, const Entries& entries) {
    Entries foreign(entries.shape, sharing);
    for (std::size_t k = 0; k < entries.values.size(); ++k) {
        if (!entries.window.contains(entries.rows[k])) {
            foreign.add(0, entries.columns[k], entries.rows[k], entries.values[k]);
        }
    }
    foreign.window = sharing.comm.alone() ? Window{} : entries.window;
    return foreign;
}

/// For a symmetric file with entries on both sides of the diagonal. Mirroring them all would
/// silently double a matrix that is stored in full, so only the absent images are added.
Entries with_absent_mirror_images(InputStream& input, Entries entries) {
    constexpr double rounding = 1e-12;
    const Sharing& sharing = input.sharing();
    const double sign = mirror_sign(std::exchange(entries.shape.symmetry, Symmetry::general));
    Entries full(entries.shape, sharing);
    full.window = entries.window;
    Entries foreign_entries = transposed_foreign_entries(sharing, entries);
    Part stored = compress(input, std::move(entries));
    Part foreign = compress(input, std::move(foreign_entries));
    const Offset claimed = std::ssize(stored.values);
    bool has_pairs = false;
    const auto add_with_image = [&](GlobalIndex i, GlobalIndex j, double value) {
        full.add(claimed, i, j, value);
        const std::optional<double> image =
            full.window.contains(j) ? find_entry(stored, j, i) : find_entry(foreign, i, j);
        if (!image) {
            full.add(claimed, j, i, sign * value);
        } else if (i != j && std::abs(*image - sign * value) > rounding * std::abs(value)) {
            input.fail_file(
                fmt::format("the header declares a symmetry, but entry ({0}, {1}) is {2} and "
                            "entry ({1}, {0}) is {3}",
                            i + 1, j + 1, value, *image),
                "declare the matrix general, or store one triangle");
        }
        has_pairs = has_pairs || (image && i != j);
    };
    sharing.comm.together([&] { for_each_entry(stored, add_with_image); });
    for_each_entry(foreign, [&](GlobalIndex i, GlobalIndex j, double image) {
        if (!find_entry(stored, i, j)) {
            full.add(claimed, i, j, sign * image);
        }
    });
    if (sharing.comm.largest(has_pairs)) {
        input.warn(
            "both triangles are stored although the header declares a symmetry; each "
            "entry was counted once");
    }
    return full;
}

Part assemble(InputStream& input, Entries entries) {
    if (entries.shape.symmetry == Symmetry::general) {
        return compress(input, std::move(entries));
    }
    bool has_lower = false;
    bool has_upper = false;
    bool has_diagonal = false;
    for (std::size_t k = 0; k < entries.values.size(); ++k) {
        has_lower |= entries.rows[k] > entries.columns[k];
        has_upper |= entries.rows[k] < entries.columns[k];
        has_diagonal |= entries.rows[k] == entries.columns[k] && entries.values[k] != 0;
    }
    const comm::Communicator& comm = input.sharing().comm;
    if (entries.shape.symmetry == Symmetry::skew && comm.largest(has_diagonal)) {
        input.warn(
            "a skew-symmetric matrix has a zero diagonal, but this one stores values "
            "there; they were kept");
    }
    if (comm.largest(has_lower) && comm.largest(has_upper)) {
        entries = with_absent_mirror_images(input, std::move(entries));
    }
    return compress(input, std::move(entries));
}

}  // namespace

void check_shape(const InputStream& input, const MatrixShape& shape) {
    if (shape.symmetry != Symmetry::general && shape.rows != shape.columns) {
        input.fail(fmt::format("the header declares a symmetry, but {} x {} is not square",
                               shape.rows, shape.columns),
                   "correct the sizes, or declare the matrix general");
    }
}

Part group_by_row(const Sharing& sharing, Entries entries) {
    Part matrix{entries.shape.rows, entries.shape.columns, entries.window, Numbers(sharing),
                row_offsets_of(entries)};
    if (has_rows_in_order(entries)) {
        matrix.columns = std::move(entries.columns);
        matrix.values = std::move(entries.values);
        return matrix;
    }
    // One array at a time, so that the stored values are freed before the columns are copied.
    const Offset count = std::ssize(entries.values);
    const double sign = mirror_sign(entries.shape.symmetry);
    fill_rows(matrix.values, entries, count, matrix.row_offsets, entries.values,
              [&](Offset k) { return sign * entries.values[k]; });
    entries.values = std::vector<double>();
    matrix.columns.visit([&](auto& columns) {
        fill_rows(columns, entries, count, matrix.row_offsets, entries.columns,
                  [&](Offset k) { return entries.rows[k]; });
    });
    return matrix;
}

Part to_matrix(InputStream& input, Entries entries) {
    const Offset rows_reached =
        entries.stored * (entries.shape.symmetry == Symmetry::general ? 1 : 2);
    if (entries.shape.rows - rows_reached > max_rows_beyond_entries) {
        input.fail(fmt::format("the header claims {} rows, but the file ends with entries for at "
                               "most {} of them, which leaves more than {} rows empty",
                               entries.shape.rows, rows_reached, max_rows_beyond_entries),
                   "correct the sizes in the header");
    }
    return assemble(input, std::move(entries));
}

Table to_vectors(InputStream& input, Entries entries, std::optional<GlobalIndex> known_rows) {
    const MatrixShape shape = entries.shape;
    const Offset size = capped_product(shape.rows, shape.columns);
    if (size - 2 * entries.stored >
        max_implied_zeros + max_implied_zeros_per_known_row * known_rows.value_or(0)) {
        input.fail_file(fmt::format("a {} x {} matrix with {} entries is too sparse to be vectors",
                                    shape.rows, shape.columns, entries.stored),
                        "check that this is the right file, or store every value");
    }
    const Part matrix = assemble(input, std::move(entries));
    std::vector<double> values(matrix.rows() * shape.columns);
    for_each_entry(matrix, [&](GlobalIndex row, GlobalIndex column, double value) {
        values[column * matrix.rows() + (row - matrix.window.first)] = value;
    });
    std::vector<Window> runs;
    if (matrix.rows() == shape.rows) {
        runs.push_back({0, size});
    } else if (matrix.rows() > 0) {
        for (GlobalIndex column = 0; column < shape.columns; ++column) {
            runs.push_back(matrix.window.after(column * shape.rows));
        }
    }
    return {shape.rows, shape.columns, {input.sharing().comm, size, runs, std::move(values)}};
}

void sort_and_sum_rows(const InputStream& input, Part& matrix) {
    input.sharing().comm.together([&] {
        matrix.columns.visit([&](auto& columns) { sort_and_sum(input, matrix, columns); });
    });
}

}  // namespace wavelane::io
