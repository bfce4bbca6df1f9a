#pragma once

#include <string_view>

#include "io/input_stream.hpp"
#include "io/part.hpp"

namespace wavelane::io {

/// Whether a text that begins with `start` has a Harwell- or Rutherford-Boeing header.
bool is_harwell_boeing(std::string_view start, char line_end);

/// Reads an assembled matrix of either format, and any right-hand sides stored with it.
Part read_harwell_boeing(InputStream& input);

}  // namespace wavelane::io
