#pragma once

#include <string_view>

#include "wavelane/problem.hpp"

namespace wavelane::generators {

/// Whether `source` is meant as a generator, even a misspelt one, rather than as a path.
bool looks_like_generator(std::string_view source);

/// Runs a generator such as "laplace3d:128". Throws InputError for a bad name or size.
Problem generate(std::string_view source);

// docs/files.md defines these problems. `generate` checks that n is within their limits.
Problem laplace2d(Index n);
Problem laplace3d(Index n);
Problem brick3d(Index n);
Problem varcoef3d(Index n);
Problem aniso2d(Index n);
Problem checker3d(Index n);
Problem elasticity3d(Index n);
Problem groundwater(Index n);
Problem fem2d(Index n);
Problem fem3d(Index n);

}  // namespace wavelane::generators
