#pragma once

#include <string_view>

#include "io/input_stream.hpp"
#include "io/output_file.hpp"
#include "io/part.hpp"
#include "io/table.hpp"
#include "io/written_rows.hpp"

namespace wavelane::io {

/// Whether `start` begins a PETSc binary matrix or vector.
bool is_petsc(std::string_view start);

/// Reads a matrix, and the vector that directly follows it as the right-hand side.
Part read_petsc(InputStream& input);

/// Reads a run of vectors of one length.
Table read_petsc_vectors(InputStream& input);

template <typename Column>
void write_petsc(OutputFile& output, const WrittenRows<Column>& matrix);

}  // namespace wavelane::io
