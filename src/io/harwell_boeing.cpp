#include "io/harwell_boeing.hpp"

#include <fmt/core.h>

#include <string>
#include <utility>
#include <vector>

#include "io/entries.hpp"
#include "io/fields.hpp"
#include "io/fortran_records.hpp"
#include "io/limits.hpp"
#include "io/text.hpp"

namespace wavelane::io {
namespace {

constexpr std::size_t type_letters = 3;

struct BoeingHeader {
    Entries shape;
    Offset entries = 0;
    bool is_pattern = false;
    FortranFormat pointer_format;
    FortranFormat index_format;
    FortranFormat value_format;
    FortranFormat rhs_format;
    Index rhs_count = 0;
    bool rhs_is_sparse = false;
    Offset rhs_entries = 0;
    bool has_guess_or_solution = false;
};

std::string_view header_line(InputStream& input) {
    const std::optional<std::string_view> line = input.next_line();
    if (!line) {
        input.fail("the file ends inside the header", "copy the whole file again");
    }
    return *line;
}

/// Only Harwell-Boeing has a fifth count of lines, that of the right-hand sides.
bool announces_rhs(const InputStream& input, std::string_view line_counts) {
    for (int skipped = 0; skipped < 4; ++skipped) {
        take_word(line_counts);
    }
    Fields rest(input, line_counts);
    return !rest.empty() && rest.integer("count of right-hand side lines", 0, max_entries) > 0;
}

void parse_type_and_sizes(const InputStream& input, std::string_view line, BoeingHeader& header) {
    const std::string type = lower_case(take_word(line));
    if (type[0] == 'c') {
        input.fail(complex_cause, complex_remedy);
    }
    if (type[2] == 'e') {
        input.fail("the matrix is stored as unassembled elements", "assemble it first");
    }
    header.is_pattern = type[0] == 'p' || type[0] == 'q';
    if (type[1] != 'u' && type[1] != 'r') {
        header.shape.symmetry = type[1] == 'z' ? Symmetry::skew : Symmetry::symmetric;
    }
    Fields sizes(input, line);
    header.shape.row_count = static_cast<Index>(sizes.integer("number of rows", 1, max_rows));
    header.shape.column_count = static_cast<Index>(sizes.integer("number of columns", 1, max_rows));
    header.entries = sizes.integer("number of entries", 0, max_entries);
    check_shape(input, header.shape);
}

void parse_formats(const InputStream& input, std::string_view line, bool has_rhs,
                   BoeingHeader& header) {
    const std::vector<std::string> formats = parenthesised_groups(line);
    const std::size_t needed = 2 + (header.is_pattern ? 0 : 1) + (has_rhs ? 1 : 0);
    if (formats.size() < needed) {
        input.fail(fmt::format("the line has {} Fortran formats of the {} that the file needs",
                               formats.size(), needed),
                   "give one each for pointers, indices, values and right-hand sides");
    }
    header.pointer_format = parse_fortran_format(input, formats[0]);
    header.index_format = parse_fortran_format(input, formats[1]);
    if (!header.is_pattern) {
        header.value_format = parse_fortran_format(input, formats[2]);
    }
    if (has_rhs) {
        header.rhs_format = parse_fortran_format(input, formats.back());
    }
}

void parse_rhs_sizes(const InputStream& input, std::string_view line, BoeingHeader& header) {
    const std::string type = lower_case(line.substr(0, type_letters));
    if (!type.starts_with('f') && !type.starts_with('m')) {
        input.fail(fmt::format("the right-hand sides have the unknown type {}", quote(type)),
                   "begin the line with F for full vectors or M for sparse ones");
    }
    header.rhs_is_sparse = type.starts_with('m');
    header.has_guess_or_solution = type.find_first_of("gx") != std::string::npos;
    Fields sizes(input, line.substr(type.size()));
    header.rhs_count = static_cast<Index>(sizes.integer("number of right-hand sides", 0, max_rows));
    if (header.rhs_is_sparse) {
        header.rhs_entries = sizes.integer("number of right-hand side entries", 0, max_entries);
    }
}

BoeingHeader read_boeing_header(InputStream& input) {
    BoeingHeader header;
    header_line(input);  // The title.
    const bool has_rhs = announces_rhs(input, header_line(input));
    parse_type_and_sizes(input, header_line(input), header);
    parse_formats(input, header_line(input), has_rhs, header);
    if (has_rhs) {
        parse_rhs_sizes(input, header_line(input), header);
    }
    return header;
}

/// Reads the column pointers and the row indices of `count` entries.
void read_pattern(InputStream& input, const BoeingHeader& header, Offset count, Entries& entries) {
    const Offset pointer_count = Offset{entries.column_count} + 1;
    FortranRecords pointer_records(input, header.pointer_format, pointer_count, "column pointers");
    std::vector<Offset> pointers;
    for (Offset j = 0; j < pointer_count; ++j) {
        const Offset pointer = pointer_records.integer(
            "column pointer", j == 0 ? 1 : pointers.back(), j == 0 ? 1 : count + 1);
        append_toward(pointer_count, pointers, pointer);
    }
    if (pointers.back() != count + 1) {
        input.fail(fmt::format("the header claims {} entries, but the columns hold {}", count,
                               pointers.back() - 1),
                   "correct the header");
    }

    FortranRecords indices(input, header.index_format, count, "row indices");
    for (Index j = 0; j < entries.column_count; ++j) {
        for (Offset k = pointers[j]; k < pointers[j + 1]; ++k) {
            const auto row = static_cast<Index>(indices.integer("row index", 1, entries.row_count));
            entries.add(count, row - 1, j, 1.0);
        }
    }
}

void read_entry_values(InputStream& input, FortranFormat format, Entries& entries) {
    FortranRecords records(input, format, std::ssize(entries.values), "values");
    for (double& value : entries.values) {
        value = records.real();
    }
}

Vectors read_rhs(InputStream& input, const BoeingHeader& header) {
    const Index rows = header.shape.row_count;
    if (header.rhs_is_sparse) {
        Entries entries{rows, header.rhs_count};
        read_pattern(input, header, header.rhs_entries, entries);
        read_entry_values(input, header.rhs_format, entries);
        return to_vectors(input, std::move(entries), rows);
    }
    Vectors rhs{rows, header.rhs_count};
    const Offset count = Offset{rows} * header.rhs_count;
    FortranRecords records(input, header.rhs_format, count, "right-hand side values");
    for (Offset k = 0; k < count; ++k) {
        append_toward(count, rhs.values, records.real());
    }
    return rhs;
}

}  // namespace

bool is_harwell_boeing(std::string_view start, char line_end) {
    // The third line begins with the type: the kind of values, the symmetry and the storage.
    for (int skipped = 0; skipped < 2; ++skipped) {
        const std::size_t end = start.find(line_end);
        if (end == std::string_view::npos) {
            return false;
        }
        start.remove_prefix(end + 1);
    }
    start = start.substr(0, start.find(line_end));
    const std::string type = lower_case(take_word(start));
    return type.size() == type_letters && type.find_first_of("rcipq") == 0 &&
           type.find_first_of("suhzr", 1) == 1 && type.find_first_of("ae", 2) == 2;
}

Problem read_harwell_boeing(InputStream& input) {
    const BoeingHeader header = read_boeing_header(input);
    Entries entries = header.shape;
    read_pattern(input, header, header.entries, entries);
    if (header.is_pattern) {
        input.warn(pattern_warning);
    } else {
        read_entry_values(input, header.value_format, entries);
    }
    Problem problem{.matrix = to_matrix(input, std::move(entries))};
    if (header.rhs_count > 0) {
        problem.rhs = read_rhs(input, header);
    }
    if (header.has_guess_or_solution) {
        input.warn("the starting guess or solution stored in the file was not used");
    }
    input.warn_if_line_is_unfinished();
    return problem;
}

}  // namespace wavelane::io
