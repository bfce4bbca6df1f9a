#pragma once

#include "io/input_stream.hpp"

namespace wavelane::io {

enum class Format { matrix_market, harwell_boeing, petsc, npy, other_text };

/// Tells the format from the first bytes and leaves the stream ready for that format's reader.
/// Fails, saying what it found, for any other binary file.
Format detect_format(InputStream& input);

}  // namespace wavelane::io
