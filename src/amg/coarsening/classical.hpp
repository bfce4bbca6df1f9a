#pragma once

#include "amg/coarsening/coarsening.hpp"

namespace wavelane::amg {

/// How R is made. `adjoint` interpolates for Aᵀ on the same coarse points, so that a residual goes
/// to the coarse points downwind of it, where its error arises.
enum class RestrictionKind : std::uint8_t { galerkin, adjoint };

/// Classical coarsening (Ruge and Stüben, 1987): some points go on to the next level, and the
/// others are interpolated from them. A coupling is strong from this `fraction` of its row's
/// largest.
std::unique_ptr<Coarsening> make_classical(double fraction, RestrictionKind restriction);

}  // namespace wavelane::amg
