#pragma once

#include <string_view>

#include "io/input_stream.hpp"
#include "io/output_file.hpp"
#include "wavelane/problem.hpp"

namespace wavelane::io {

/// Whether `start` begins a PETSc binary matrix or vector.
bool is_petsc(std::string_view start);

/// Reads a matrix, and the vector that directly follows it as the right-hand side.
Problem read_petsc(InputStream& input);

/// Reads a run of vectors of one length.
Vectors read_petsc_vectors(InputStream& input);

void write_petsc(OutputFile& output, const CsrMatrix& matrix);

}  // namespace wavelane::io
