#pragma once

#include <optional>
#include <string_view>

#include "io/input_stream.hpp"
#include "io/output_file.hpp"
#include "io/part.hpp"
#include "io/table.hpp"
#include "io/written_rows.hpp"

namespace wavelane::io {

/// Whether a text that begins with `start` has a Matrix Market banner.
bool is_matrix_market(std::string_view start);

/// Also reads AmgX's additions: block size, separate diagonal and right-hand side.
Part read_matrix_market(InputStream& input);
Table read_matrix_market_vectors(InputStream& input, std::optional<GlobalIndex> known_rows);

/// Imaginary parts, if there are any, make the file complex.
template <typename Column>
void write_matrix_market(OutputFile& output, const WrittenRows<Column>& matrix,
                         std::span<const double> imaginary);
void write_matrix_market(OutputFile& output, const Vectors& vectors, const Vectors& imaginary);

}  // namespace wavelane::io
