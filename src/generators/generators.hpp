#pragma once

#include <string_view>

#include "io/part.hpp"

namespace wavelane::generators {

/// Whether `source` is meant as a generator, even a misspelt one, rather than as a path.
bool looks_like_generator(std::string_view source);

/// This rank's rows of a generator such as "laplace3d:128". Throws InputError for a bad name or
/// size.
io::Part generate(std::string_view source, const io::RowSplit& split);

// docs/files.md defines these problems. `generate` checks that n is within their limits.
io::Part laplace2d(Index n, const io::RowSplit& split);
io::Part laplace3d(Index n, const io::RowSplit& split);
io::Part brick3d(Index n, const io::RowSplit& split);
io::Part varcoef3d(Index n, const io::RowSplit& split);
io::Part aniso2d(Index n, const io::RowSplit& split);
io::Part checker3d(Index n, const io::RowSplit& split);
io::Part elasticity3d(Index n, const io::RowSplit& split);
io::Part groundwater(Index n, const io::RowSplit& split);
io::Part fem2d(Index n, const io::RowSplit& split);
io::Part fem3d(Index n, const io::RowSplit& split);
io::Part convection2d(Index n, const io::RowSplit& split);
io::Part convection3d(Index n, const io::RowSplit& split);
io::Part stretched2d(Index n, const io::RowSplit& split);
io::Part spline2d(Index n, const io::RowSplit& split);
io::Part helmholtz2d(Index n, const io::RowSplit& split);
io::Part helmholtz3d(Index n, const io::RowSplit& split);
io::Part stokes3d(Index n, const io::RowSplit& split);
io::Part darcy3d(Index n, const io::RowSplit& split);
io::Part reservoir3d(Index n, const io::RowSplit& split);

inline Problem laplace2d(Index n) {
    return laplace2d(n, {}).whole();
}

}  // namespace wavelane::generators
