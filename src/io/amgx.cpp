#include "io/amgx.hpp"

#include <fmt/core.h>

#include <span>
#include <string>
#include <vector>

#include "io/fields.hpp"
#include "io/text.hpp"

namespace wavelane::io {
namespace {

constexpr int max_block_size = 1000;

std::vector<double> read_remaining_numbers(InputStream& input, Offset most) {
    std::vector<double> numbers;
    while (const std::optional<std::string_view> line = input.next_line()) {
        Fields fields(input, *line);
        while (!fields.empty() && !fields.rest().starts_with('%')) {
            if (std::ssize(numbers) == most) {
                input.fail("there are more values than the %%AMGX line announces",
                           "correct that line or the sizes");
            }
            append_toward(most, numbers, fields.real());
        }
    }
    input.warn_if_line_is_unfinished();
    return numbers;
}

void add_diagonal_blocks(std::span<const double> values, int block_size, Entries& entries) {
    const Offset total = std::ssize(entries.values) + std::ssize(values);
    for (Offset k = 0; k < std::ssize(values); ++k) {
        const auto row = static_cast<Index>(k / block_size);
        const auto column = static_cast<Index>(row - row % block_size + k % block_size);
        if (entries.symmetry == Symmetry::general || column <= row) {
            entries.add(total, row, column, values[k]);
        }
    }
}

}  // namespace

AmgxOptions parse_amgx_options(const InputStream& input, std::string_view words) {
    AmgxOptions options;
    bool has_block_size = false;
    for (std::string word; !(word = lower_case(take_word(words))).empty();) {
        options.counts_from_zero |= word == "base0";
        options.has_diagonal |= word == "diagonal";
        options.has_rhs |= word == "rhs";
        options.has_solution |= word == "solution";
        if (word.find_first_of(digits) == 0) {
            const auto size =
                static_cast<int>(whole_number(input, word, "block size", 1, max_block_size));
            if (has_block_size && size != options.block_size) {
                input.fail("the blocks are not square", "give one block size");
            }
            options.block_size = size;
            has_block_size = true;
        }
    }
    return options;
}

Vectors read_amgx_appendix(InputStream& input, const AmgxOptions& options, Entries& entries) {
    const Index rows = entries.row_count;
    if (options.has_diagonal && (rows != entries.column_count || rows % options.block_size != 0)) {
        input.fail_file(fmt::format("a {} x {} matrix has no diagonal of blocks of size {}", rows,
                                    entries.column_count, options.block_size),
                        "correct the %%AMGX line or the sizes");
    }
    const Offset diagonal_size = options.has_diagonal ? Offset{rows} * options.block_size : 0;
    const Offset vector_count = (options.has_rhs ? 1 : 0) + (options.has_solution ? 1 : 0);
    const Offset expected = diagonal_size + vector_count * rows;

    // Some files put each vector's length before it; the count of numbers tells which kind this is.
    const std::vector<double> numbers = read_remaining_numbers(input, expected + vector_count);
    const bool has_lengths = std::ssize(numbers) > expected;
    if (std::ssize(numbers) < expected) {
        input.fail_truncated(std::ssize(numbers), expected, "values after the entries");
    }
    if (has_lengths &&
        (std::ssize(numbers) != expected + vector_count || numbers[diagonal_size] != rows)) {
        input.fail(fmt::format("the vectors after the entries do not have {} values each", rows),
                   "correct them or the %%AMGX line");
    }

    add_diagonal_blocks(std::span(numbers).first(diagonal_size), options.block_size, entries);
    if (options.has_solution) {
        input.warn("the solution stored in the file was not used");
    }
    if (!options.has_rhs) {
        return {};
    }
    const auto rhs = numbers.begin() + diagonal_size + (has_lengths ? 1 : 0);
    return {rows, 1, {rhs, rhs + rows}};
}

}  // namespace wavelane::io
