#pragma once

#include <string_view>

#include "io/entries.hpp"
#include "io/input_stream.hpp"
#include "wavelane/matrix.hpp"

namespace wavelane::io {

/// What AmgX declares in a "%%AMGX" comment of a Matrix Market file.
struct AmgxOptions {
    int block_size = 1;
    bool counts_from_zero = false;
    // The parts that follow the entries, in the order of the file.
    bool has_diagonal = false;
    bool has_rhs = false;
    bool has_solution = false;

    [[nodiscard]] bool has_appendix() const { return has_diagonal || has_rhs || has_solution; }
};

AmgxOptions parse_amgx_options(const InputStream& input, std::string_view words);

/// Reads the rest of the file. Puts the diagonal blocks into `entries`, which have been dealt, and
/// returns this rank's rows of the right-hand side, if there is one.
Vectors read_amgx_appendix(InputStream& input, const AmgxOptions& options, Entries& entries);

}  // namespace wavelane::io
