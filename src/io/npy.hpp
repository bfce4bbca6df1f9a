#pragma once

#include <string_view>

#include "io/input_stream.hpp"
#include "io/output_file.hpp"
#include "io/table.hpp"

namespace wavelane::io {

/// Whether `start` begins a NumPy array file.
bool is_npy(std::string_view start);

/// Reads an array of shape (rows,) or (rows, count).
Table read_npy(InputStream& input);

/// Writes shape (rows,) for one vector and (rows, count) for several.
void write_npy(OutputFile& output, const Vectors& vectors, const Vectors& imaginary);

/// Writes a whole file of values in C's order. `shape` is a Python tuple. Each rank gives the
/// values that follow those of the rank before.
void write_npy_array(const std::filesystem::path& path, std::string_view shape,
                     std::span<const double> values, const comm::Communicator& comm = {});

}  // namespace wavelane::io
