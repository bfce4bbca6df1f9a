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

std::vector<Offset> row_offsets_of(const Entries& entries) {
    const bool mirrored = entries.symmetry != Symmetry::general;
    std::vector<Offset> offsets;
    resize_large(offsets, static_cast<std::size_t>(entries.row_count) + 1);
    for (std::size_t k = 0; k < entries.rows.size(); ++k) {
        ++offsets[entries.rows[k] + 1];
        if (mirrored && entries.rows[k] != entries.columns[k]) {
            ++offsets[entries.columns[k] + 1];
        }
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    return offsets;
}

/// Puts `stored[k]` in the row of entry k, and `mirror(k)` in the row of its mirror image.
template <typename T, typename Mirror>
std::vector<T> grouped_by_row(const Entries& entries, std::vector<Offset>& offsets,
                              const std::vector<T>& stored, Mirror mirror) {
    const bool mirrored = entries.symmetry != Symmetry::general;
    std::vector<T> grouped;
    resize_large(grouped, static_cast<std::size_t>(offsets.back()));
    for (std::size_t k = 0; k < stored.size(); ++k) {
        grouped[offsets[entries.rows[k]]++] = stored[k];
        if (mirrored && entries.rows[k] != entries.columns[k]) {
            grouped[offsets[entries.columns[k]]++] = mirror(k);
        }
    }
    // Each offset has served as its row's cursor and now marks the next row.
    std::shift_right(offsets.begin(), offsets.end(), 1);
    offsets.front() = 0;
    return grouped;
}

CsrMatrix compress(const InputStream& input, Entries entries) {
    CsrMatrix matrix{.column_count = entries.column_count, .row_offsets = row_offsets_of(entries)};
    if (entries.symmetry == Symmetry::general && std::ranges::is_sorted(entries.rows)) {
        matrix.columns = std::move(entries.columns);
        matrix.values = std::move(entries.values);
    } else {
        // One array at a time, so that the stored values are freed before the columns are copied.
        const double sign = mirror_sign(entries.symmetry);
        matrix.values = grouped_by_row(entries, matrix.row_offsets, entries.values,
                                       [&](std::size_t k) { return sign * entries.values[k]; });
        entries.values = std::vector<double>();
        matrix.columns = grouped_by_row(entries, matrix.row_offsets, entries.columns,
                                        [&](std::size_t k) { return entries.rows[k]; });
    }
    sort_and_sum_rows(input, matrix);
    return matrix;
}

std::optional<double> find_entry(const CsrMatrix& matrix, Index row, Index column) {
    const auto last = matrix.columns.begin() + matrix.row_offsets[row + 1];
    const auto found =
        std::lower_bound(matrix.columns.begin() + matrix.row_offsets[row], last, column);
    if (found == last || *found != column) {
        return std::nullopt;
    }
    return matrix.values[found - matrix.columns.begin()];
}

/// For a symmetric file with entries on both sides of the diagonal. Mirroring them all would
/// silently double a matrix that is stored in full, so only the absent images are added.
Entries with_absent_mirror_images(InputStream& input, Entries entries) {
    constexpr double rounding = 1e-12;
    const double sign = mirror_sign(std::exchange(entries.symmetry, Symmetry::general));
    const CsrMatrix stored = compress(input, std::move(entries));
    Entries full{.row_count = stored.rows(), .column_count = stored.column_count};
    bool has_pairs = false;
    for (Index i = 0; i < stored.rows(); ++i) {
        for (Offset k = stored.row_offsets[i]; k < stored.row_offsets[i + 1]; ++k) {
            const Index j = stored.columns[k];
            const double value = stored.values[k];
            full.add(stored.nonzeros(), i, j, value);
            const std::optional<double> image = find_entry(stored, j, i);
            if (!image) {
                full.add(stored.nonzeros(), j, i, sign * value);
            } else if (i != j && std::abs(*image - sign * value) > rounding * std::abs(value)) {
                input.fail_file(
                    fmt::format("the header declares a symmetry, but entry ({0}, {1}) is {2} and "
                                "entry ({1}, {0}) is {3}",
                                i + 1, j + 1, value, *image),
                    "declare the matrix general, or store one triangle");
            }
            has_pairs = has_pairs || (image && i != j);
        }
    }
    if (has_pairs) {
        input.warn(
            "both triangles are stored although the header declares a symmetry; each "
            "entry was counted once");
    }
    return full;
}

CsrMatrix assemble(InputStream& input, Entries entries) {
    if (entries.symmetry == Symmetry::general) {
        return compress(input, std::move(entries));
    }
    bool has_lower = false;
    bool has_upper = false;
    bool has_diagonal = false;
    for (std::size_t k = 0; k < entries.rows.size(); ++k) {
        has_lower |= entries.rows[k] > entries.columns[k];
        has_upper |= entries.rows[k] < entries.columns[k];
        has_diagonal |= entries.rows[k] == entries.columns[k] && entries.values[k] != 0;
    }
    if (has_diagonal && entries.symmetry == Symmetry::skew) {
        input.warn(
            "a skew-symmetric matrix has a zero diagonal, but this one stores values "
            "there; they were kept");
    }
    if (has_lower && has_upper) {
        entries = with_absent_mirror_images(input, std::move(entries));
    }
    return compress(input, std::move(entries));
}

}  // namespace

void check_shape(const InputStream& input, const Entries& entries) {
    if (entries.symmetry != Symmetry::general && entries.row_count != entries.column_count) {
        input.fail(fmt::format("the header declares a symmetry, but {} x {} is not square",
                               entries.row_count, entries.column_count),
                   "correct the sizes, or declare the matrix general");
    }
}

void check_vector_length(const InputStream& input, Index rows, Index count,
                         std::optional<Index> known_rows) {
    if (known_rows && rows != known_rows && (rows != 1 || count != known_rows)) {
        input.fail(fmt::format("wrong vector length: the file has {} rows, but the matrix has {}",
                               rows, *known_rows),
                   count == known_rows ? "transpose it, so that each vector is a column"
                                       : "give one row for each row of the matrix");
    }
}

CsrMatrix to_matrix(InputStream& input, Entries entries) {
    const Offset stored = std::ssize(entries.values);
    const Offset rows_reached = entries.symmetry == Symmetry::general ? stored : 2 * stored;
    if (entries.row_count - rows_reached > max_rows_beyond_entries) {
        input.fail(fmt::format("the header claims {} rows, but the file ends with entries for at "
                               "most {} of them, which leaves more than {} rows empty",
                               entries.row_count, rows_reached, max_rows_beyond_entries),
                   "correct the sizes in the header");
    }
    return assemble(input, std::move(entries));
}

Vectors to_vectors(InputStream& input, Entries entries, std::optional<Index> known_rows) {
    const Offset size = Offset{entries.row_count} * entries.column_count;
    if (size - 2 * std::ssize(entries.values) >
        max_implied_zeros + max_implied_zeros_per_known_row * known_rows.value_or(0)) {
        input.fail_file(fmt::format("a {} x {} matrix with {} entries is too sparse to be vectors",
                                    entries.row_count, entries.column_count, entries.values.size()),
                        "check that this is the right file, or store every value");
    }
    const CsrMatrix matrix = assemble(input, std::move(entries));
    Vectors vectors{.rows = matrix.rows(), .count = matrix.column_count};
    vectors.values.resize(static_cast<std::size_t>(size));
    for (Index i = 0; i < matrix.rows(); ++i) {
        for (Offset k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
            vectors.column(matrix.columns[k])[i] = matrix.values[k];
        }
    }
    return vectors;
}

void sort_and_sum_rows(const InputStream& input, CsrMatrix& matrix) {
    struct Entry {
        Index column;
        Offset position;
        double value;
    };
    std::vector<Entry> row;
    Offset first = 0;
    Offset kept = 0;
    for (Index i = 0; i < matrix.rows(); ++i) {
        const Offset last = matrix.row_offsets[i + 1];
        const std::span columns(matrix.columns.begin() + first, matrix.columns.begin() + last);
        if (kept == first &&
            std::ranges::adjacent_find(columns, std::greater_equal()) == columns.end()) {
            first = kept = last;
            continue;
        }
        row.clear();
        for (Offset k = first; k < last; ++k) {
            row.push_back({matrix.columns[k], k, matrix.values[k]});
        }
        std::ranges::sort(row, {}, [](const Entry& e) { return std::pair(e.column, e.position); });
        for (const Entry& entry : row) {
            if (kept == matrix.row_offsets[i] || matrix.columns[kept - 1] != entry.column) {
                matrix.columns[kept] = entry.column;
                matrix.values[kept++] = entry.value;
            } else if (!std::isfinite(matrix.values[kept - 1] += entry.value)) {
                input.fail_file(fmt::format("the repeated entries at ({}, {}) sum to infinity",
                                            i + 1, entry.column + 1),
                                "scale the matrix");
            }
        }
        matrix.row_offsets[i + 1] = kept;
        first = last;
    }
    matrix.columns.resize(static_cast<std::size_t>(kept));
    matrix.values.resize(static_cast<std::size_t>(kept));
    matrix.columns.shrink_to_fit();
    matrix.values.shrink_to_fit();
}

Vectors vectors_from_rows(Index rows, Index count, std::vector<double> values) {
    if (rows == 1 || count == 1) {
        return {rows, count, std::move(values)};
    }
    Vectors vectors{rows, count, std::vector<double>(values.size())};
    std::size_t next = 0;
    for (Index i = 0; i < rows; ++i) {
        for (Index k = 0; k < count; ++k) {
            vectors.column(k)[i] = values[next++];
        }
    }
    return vectors;
}

}  // namespace wavelane::io
