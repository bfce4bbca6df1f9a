#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "io/input_stream.hpp"

namespace wavelane::io {

/// A line of a table, kept for a second look.
struct SampledRow {
    std::int64_t line;
    std::string text;
};

/// Whether the commas outside quotes separate columns, rather than belong to numbers.
/// Fails when the first rows and their heading allow both readings.
bool commas_separate_columns(const InputStream& input, std::string_view heading,
                             std::span<const SampledRow> rows);

/// Turns cells into numbers, and sees to it that the whole file has one clear decimal mark.
class CellParser {
public:
    explicit CellParser(const InputStream& input) : input_(input) {}

    double parse(std::string_view cell, std::int64_t line);

    /// Semicolons between columns come from the places that write decimal commas.
    void trust_commas() { commas_are_decimal_ = true; }

    /// Fails if every comma could as well have grouped thousands.
    void finish() const;

private:
    const InputStream& input_;
    bool has_point_ = false;
    bool commas_are_decimal_ = false;
    SampledRow first_with_comma_{};
};

}  // namespace wavelane::io
