#include "io/matrix_market.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "io/amgx.hpp"
#include "io/entries.hpp"
#include "io/fields.hpp"
#include "io/limits.hpp"
#include "io/plain_entry.hpp"
#include "io/text.hpp"

namespace wavelane::io {
namespace {

struct Header {
    bool is_vector = false;  ///< The sizes and the entries then name no column.
    bool is_dense = false;
    bool is_pattern = false;
    Symmetry symmetry = Symmetry::general;
    Index rows = 0;
    Index columns = 1;
    Offset stored = 0;  ///< How many entries the file should hold.
    AmgxOptions amgx;

    [[nodiscard]] Entries no_entries() const { return {rows, columns, symmetry}; }
    /// The first row that a dense file stores of a column.
    [[nodiscard]] Index first_stored_row(Index column) const {
        if (symmetry == Symmetry::general) {
            return 0;
        }
        return symmetry == Symmetry::skew ? column + 1 : column;
    }
};

/// Removes the next word of the banner and returns it in lower case.
std::string take_keyword(const InputStream& input, std::string_view& banner,
                         std::initializer_list<std::string_view> known) {
    const std::string_view word = take_word(banner);
    std::string keyword = lower_case(word);
    if (keyword == "complex") {
        input.fail(complex_cause, complex_remedy);
    }
    if (std::ranges::find(known, keyword) == known.end()) {
        input.fail(word.empty() ? "the banner is incomplete"
                                : fmt::format("{} is out of place in the banner", quote(word)),
                   "write it like '%%MatrixMarket matrix coordinate real general'");
    }
    return keyword;
}

void parse_banner(const InputStream& input, std::string_view banner, Header& header) {
    header.is_vector = take_keyword(input, banner, {"matrix", "vector"}) == "vector";
    header.is_dense = take_keyword(input, banner, {"coordinate", "array"}) == "array";
    header.is_pattern =
        take_keyword(input, banner, {"real", "double", "integer", "unsigned-integer", "pattern"}) ==
        "pattern";
    const std::string symmetry =
        take_keyword(input, banner, {"general", "symmetric", "hermitian", "skew-symmetric"});
    if (symmetry != "general") {
        header.symmetry = symmetry == "skew-symmetric" ? Symmetry::skew : Symmetry::symmetric;
    }
    if (header.is_dense && header.is_pattern) {
        input.fail("an array cannot be a pattern", "write 'coordinate' or 'real' in the banner");
    }
}

void parse_sizes(const InputStream& input, Fields sizes, Header& header) {
    header.rows = static_cast<Index>(sizes.integer("number of rows", 1, max_rows));
    if (!header.is_vector) {
        header.columns = static_cast<Index>(sizes.integer("number of columns", 1, max_rows));
    }
    check_shape(input, header.no_entries());
    if (!header.is_dense) {
        header.stored = sizes.integer("number of entries", 0, max_entries);
    } else if (header.symmetry == Symmetry::general) {
        header.stored = Offset{header.rows} * header.columns;
    } else {
        const Offset longest_column = header.rows - header.first_stored_row(0);
        header.stored = longest_column * (longest_column + 1) / 2;
    }
    if (!sizes.empty() && !sizes.rest().starts_with('%')) {
        input.fail(fmt::format("{} follows the sizes", quote(sizes.rest())),
                   "give rows, columns and, for 'coordinate' only, the number of entries");
    }
}

Header read_header(InputStream& input) {
    Header header;
    bool has_banner = false;
    while (const std::optional<std::string_view> line = input.next_line()) {
        std::string_view rest = *line;
        const std::string first = lower_case(take_word(rest));
        if (first.empty()) {
            continue;
        }
        if (!first.starts_with('%')) {
            parse_sizes(input, Fields(input, *line), header);
            return header;
        }
        if (first == "%%amgx" || first == "%%nvamg") {
            header.amgx = parse_amgx_options(input, rest);
        } else if (!has_banner && is_matrix_market(first)) {
            parse_banner(input, rest, header);
            has_banner = true;
        }
    }
    input.fail("the file ends before the line with the sizes", "copy the whole file again");
}

/// The line of the entry that follows `found` others.
Fields next_entry(InputStream& input, const Header& header, Offset found) {
    while (const std::optional<std::string_view> line = input.next_line()) {
        const Fields fields(input, *line);
        if (!fields.empty() && !fields.rest().starts_with('%')) {
            return fields;
        }
    }
    input.fail_truncated(found, header.stored, "entries");
}

void expect_end_of_entry(const InputStream& input, const Fields& fields) {
    if (!fields.empty() && !fields.rest().starts_with('%')) {
        input.fail(fmt::format("{} follows a complete entry", quote(fields.rest())),
                   "put one entry on each line, and check the banner against the data");
    }
}

void expect_end_of_file(InputStream& input, const Header& header) {
    input.warn_if_line_is_unfinished();
    while (const std::optional<std::string_view> line = input.next_line()) {
        const std::string_view text = trimmed(*line);
        if (!text.empty() && !text.starts_with('%')) {
            input.fail(fmt::format("{} comes after the {} entries that the header claims",
                                   quote(text), header.stored),
                       "correct the header, or remove the extra lines");
        }
    }
}

// Flattening inlines the number parsers into the loop.
[[gnu::flatten]] Entries read_sparse(InputStream& input, const Header& header) {
    const Index base = header.amgx.counts_from_zero ? 0 : 1;
    Entries entries = header.no_entries();
    const bool has_three_fields = !header.is_vector && !header.is_pattern;
    const auto is_index = [base](Offset index, Index count) {
        return index >= base && index - base < count;
    };
    for (Offset k = 0; k < header.stored; ++k) {
        const std::optional<PlainEntry> plain =
            has_three_fields ? parse_plain_entry(input.buffered()) : std::nullopt;
        if (plain && is_index(plain->row, header.rows) && is_index(plain->column, header.columns)) {
            input.take_line(plain->length);
            entries.add(header.stored, static_cast<Index>(plain->row - base),
                        static_cast<Index>(plain->column - base), plain->value);
            continue;
        }
        Fields fields = next_entry(input, header, k);
        const Offset row = fields.integer("row index", base, header.rows - 1 + base);
        const Offset column = header.is_vector
                                  ? base
                                  : fields.integer("column index", base, header.columns - 1 + base);
        const double value = header.is_pattern ? 1.0 : fields.real();
        expect_end_of_entry(input, fields);
        entries.add(header.stored, static_cast<Index>(row - base),
                    static_cast<Index>(column - base), value);
    }
    return entries;
}

/// Calls `use(row, column, value)` for each value that a dense file stores.
template <typename Use>
void read_dense(InputStream& input, const Header& header, Use use) {
    Offset found = 0;
    for (Index column = 0; column < header.columns; ++column) {
        for (Index row = header.first_stored_row(column); row < header.rows; ++row) {
            Fields fields = next_entry(input, header, found++);
            const double value = fields.real();
            expect_end_of_entry(input, fields);
            use(row, column, value);
        }
    }
}

Entries read_entries(InputStream& input, const Header& header) {
    if (!header.is_dense) {
        return read_sparse(input, header);
    }
    Entries entries = header.no_entries();
    read_dense(input, header, [&](Index row, Index column, double value) {
        if (value != 0) {
            entries.add(header.stored, row, column, value);
        }
    });
    return entries;
}

}  // namespace

bool is_matrix_market(std::string_view start) {
    constexpr std::string_view name = "matrixmarket";
    start.remove_prefix(std::min(start.find_first_not_of(" \t\r\n"), start.size()));
    // A banner that went through printf has lost one of its two percent signs.
    const std::size_t signs = start.find_first_not_of('%');
    return (signs == 1 || signs == 2) && lower_case(start.substr(signs, name.size())) == name;
}

Problem read_matrix_market(InputStream& input) {
    const Header header = read_header(input);
    Entries entries = read_entries(input, header);
    Problem problem;
    problem.block_size = header.amgx.block_size;
    if (header.amgx.has_appendix()) {
        problem.rhs = read_amgx_appendix(input, header.amgx, entries);
    } else {
        expect_end_of_file(input, header);
    }
    if (header.is_pattern) {
        input.warn(pattern_warning);
    }
    problem.matrix = to_matrix(input, std::move(entries));
    return problem;
}

Vectors read_matrix_market_vectors(InputStream& input, std::optional<Index> known_rows) {
    const Header header = read_header(input);
    check_vector_length(input, header.rows, header.columns, known_rows);
    if (!header.is_dense || header.symmetry != Symmetry::general) {
        Entries entries = read_entries(input, header);
        expect_end_of_file(input, header);
        return to_vectors(input, std::move(entries), known_rows);
    }
    Vectors vectors{.rows = header.rows, .count = header.columns};
    read_dense(input, header, [&](Index /*row*/, Index /*column*/, double value) {
        append_toward(header.stored, vectors.values, value);
    });
    expect_end_of_file(input, header);
    return vectors;
}

void write_matrix_market(OutputFile& output, const CsrMatrix& matrix) {
    output.write(fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n",
                             matrix.rows(), matrix.column_count, matrix.nonzeros()));
    for (Index i = 0; i < matrix.rows(); ++i) {
        for (Offset k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
            output.write_number(i + 1, ' ');
            output.write_number(matrix.columns[k] + 1, ' ');
            output.write_number(matrix.values[k], '\n');
        }
    }
}

void write_matrix_market(OutputFile& output, const Vectors& vectors) {
    output.write(fmt::format("%%MatrixMarket matrix array real general\n{} {}\n", vectors.rows,
                             vectors.count));
    for (const double value : vectors.values) {
        output.write_number(value, '\n');
    }
}

}  // namespace wavelane::io
