#include "io/petsc.hpp"

#include <fmt/core.h>

#include <limits>
#include <optional>
#include <utility>

#include "io/allocation.hpp"
#include "io/binary.hpp"
#include "io/entries.hpp"
#include "io/limits.hpp"

namespace wavelane::io {
namespace {

constexpr std::endian byte_order = std::endian::big;

// Every object in a file begins with the number of its class.
constexpr Offset vector_class = 1211214;
constexpr Offset matrix_class = 1211216;
constexpr Offset first_class = 1211211;
constexpr Offset last_class = 1211225;
constexpr Offset dense_marker = -1;

/// The integer of `width` bytes that `bytes` begins with, if it is long enough.
std::optional<Offset> integer_in(std::string_view bytes, std::size_t width) {
    if (bytes.size() < width) {
        return std::nullopt;
    }
    return width == 4 ? decode<std::int32_t>(bytes, byte_order)
                      : decode<std::int64_t>(bytes, byte_order);
}

/// A file of wide integers begins with four zero bytes.
std::size_t integer_width(std::string_view start) {
    return integer_in(start, 4) == 0 ? 8 : 4;
}

class Reader {
public:
    explicit Reader(InputStream& input) : input_(input), width_(integer_width(input.peek(4))) {}

    bool next_is(Offset object_class) {
        return integer_in(input_.peek(width_), width_) == object_class;
    }

    CsrMatrix matrix() {
        input_.take(width_);
        const auto rows = static_cast<Index>(header_field("number of rows", 1, max_rows));
        const auto columns = static_cast<Index>(header_field("number of columns", 1, max_rows));
        const Offset entries = header_field("number of entries", dense_marker, max_entries);
        return entries == dense_marker ? dense_matrix(rows, columns)
                                       : sparse_matrix(rows, columns, entries);
    }

    std::vector<double> vector() {
        input_.take(width_);
        return values(header_field("vector length", 0, max_rows));
    }

private:
    Offset checked(Offset number, std::string_view what, Offset lowest, Offset highest) const {
        if (number < lowest || number > highest) {
            input_.fail(
                fmt::format("the {} {} is out of range ({} to {})", what, number, lowest, highest),
                "the file is damaged, so write it again");
        }
        return number;
    }

    Offset header_field(std::string_view what, Offset lowest, Offset highest) {
        const std::optional<Offset> number = integer_in(input_.take(width_), width_);
        if (!number) {
            input_.fail(fmt::format("the file ends before the {}", what),
                        "it is truncated, so copy it again");
        }
        return checked(*number, what, lowest, highest);
    }

    Offset list_item(Offset found, Offset claimed, std::string_view items) {
        const std::optional<Offset> number = integer_in(input_.take(width_), width_);
        if (!number) {
            input_.fail_truncated(found, claimed, items);
        }
        return *number;
    }

    CsrMatrix sparse_matrix(Index rows, Index columns, Offset entries) {
        CsrMatrix matrix{.column_count = columns};
        for (Index i = 0; i < rows; ++i) {
            const Offset end = matrix.row_offsets.back();
            const Offset length =
                checked(list_item(i, rows, "row lengths"), "row length", 0, entries - end);
            append_toward(Offset{rows} + 1, matrix.row_offsets, end + length);
        }
        if (matrix.row_offsets.back() != entries) {
            input_.fail(fmt::format("the header claims {} entries, but the rows hold {}", entries,
                                    matrix.row_offsets.back()),
                        "the file is damaged, so write it again");
        }
        for (Offset k = 0; k < entries; ++k) {
            const Offset column =
                checked(list_item(k, entries, "column indices"), "column index", 0, columns - 1);
            append_toward(entries, matrix.columns, static_cast<Index>(column));
        }
        matrix.values = values(entries);
        sort_and_sum_rows(input_, matrix);
        return matrix;
    }

    CsrMatrix dense_matrix(Index rows, Index columns) {
        const std::vector<double> by_row =
            values(checked(Offset{rows} * columns, "number of entries", 1, max_entries));
        Entries entries{rows, columns};
        for (Offset k = 0; k < std::ssize(by_row); ++k) {
            if (by_row[k] != 0) {
                entries.add(std::ssize(by_row), static_cast<Index>(k / columns),
                            static_cast<Index>(k % columns), by_row[k]);
            }
        }
        return to_matrix(input_, std::move(entries));
    }

    /// Whether the file ends, or another object begins, exactly `distance` bytes ahead.
    bool object_ends_at(std::size_t distance) {
        const std::string_view ahead = input_.peek(distance + width_);
        if (ahead.size() <= distance) {
            return ahead.size() == distance;
        }
        const std::optional<Offset> next = integer_in(ahead.substr(distance), width_);
        return next >= first_class && next <= last_class;
    }

    /// The file does not state its precision, so the first run of values shows it by where it ends.
    std::vector<double> values(Offset count) {
        if (!knows_precision_ && count > 0) {
            knows_precision_ = true;
            if (object_ends_at(count * sizeof(float))) {
                value_type_ = value_type<float>;
                input_.warn("the values take four bytes each and were read as single precision");
            }
        }
        std::vector<double> read = read_values(input_, count, value_type_, byte_order);
        if (!object_ends_at(0)) {
            if (object_ends_at(count * sizeof(double))) {
                input_.fail(
                    "the values take 16 bytes each, so they are complex or of quadruple "
                    "precision",
                    "write the file from a PETSc built for real doubles");
            }
            input_.fail("what follows the values is no PETSc object",
                        "the file is truncated or damaged, so write it again");
        }
        return read;
    }

    InputStream& input_;
    std::size_t width_;
    ValueType value_type_ = value_type<double>;
    bool knows_precision_ = false;
};

template <typename Integer>
void write_with_integers(OutputFile& output, const CsrMatrix& matrix) {
    const auto write_integer = [&](Offset number) {
        write_binary(output, static_cast<Integer>(number), byte_order);
    };
    write_integer(matrix_class);
    write_integer(matrix.rows());
    write_integer(matrix.column_count);
    write_integer(matrix.nonzeros());
    for (Index i = 0; i < matrix.rows(); ++i) {
        write_integer(matrix.row_offsets[i + 1] - matrix.row_offsets[i]);
    }
    for (const Index column : matrix.columns) {
        write_integer(column);
    }
    for (const double value : matrix.values) {
        write_binary(output, value, byte_order);
    }
}

}  // namespace

bool is_petsc(std::string_view start) {
    const Offset first = integer_in(start, integer_width(start)).value_or(0);
    return first == matrix_class || first == vector_class;
}

Problem read_petsc(InputStream& input) {
    Reader reader(input);
    if (!reader.next_is(matrix_class)) {
        input.fail_file("it begins with a PETSc vector, not a matrix",
                        "name the file that holds the matrix");
    }
    Problem problem{.matrix = reader.matrix()};
    if (reader.next_is(vector_class)) {
        std::vector<double> rhs = reader.vector();
        if (std::ssize(rhs) == problem.matrix.rows()) {
            problem.rhs = {problem.matrix.rows(), 1, std::move(rhs)};
        } else {
            input.warn(
                fmt::format("the vector after the matrix has {} values for {} rows and was "
                            "not used as the right-hand side",
                            rhs.size(), problem.matrix.rows()));
        }
    }
    if (!input.peek(1).empty()) {
        input.warn("further PETSc objects follow; they were not used");
    }
    return problem;
}

Vectors read_petsc_vectors(InputStream& input) {
    Reader reader(input);
    Vectors vectors;
    while (!input.peek(1).empty()) {
        if (!reader.next_is(vector_class)) {
            input.fail("this PETSc object is not a vector", "write the vectors to their own file");
        }
        const std::vector<double> column = reader.vector();
        if (column.empty() || (vectors.count > 0 && std::ssize(column) != vectors.rows)) {
            input.fail(fmt::format("vector {} has {} values", vectors.count + 1, column.size()),
                       "store vectors of one length, the matrix's");
        }
        vectors.rows = static_cast<Index>(column.size());
        ++vectors.count;
        vectors.values.insert(vectors.values.end(), column.begin(), column.end());
    }
    return vectors;
}

void write_petsc(OutputFile& output, const CsrMatrix& matrix) {
    if (matrix.nonzeros() <= std::numeric_limits<std::int32_t>::max()) {
        write_with_integers<std::int32_t>(output, matrix);
    } else {
        write_with_integers<std::int64_t>(output, matrix);
    }
}

}  // namespace wavelane::io
