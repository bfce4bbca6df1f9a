#pragma once

#include <optional>
#include <string_view>

#include "io/input_stream.hpp"
#include "io/output_file.hpp"
#include "wavelane/problem.hpp"

namespace wavelane::io {

/// Whether a text that begins with `start` has a Matrix Market banner.
bool is_matrix_market(std::string_view start);

/// Also reads AmgX's additions: block size, separate diagonal and right-hand side.
Problem read_matrix_market(InputStream& input);
Vectors read_matrix_market_vectors(InputStream& input, std::optional<Index> known_rows);

void write_matrix_market(OutputFile& output, const CsrMatrix& matrix);
void write_matrix_market(OutputFile& output, const Vectors& vectors);

}  // namespace wavelane::io
