#pragma once

// Each function reduces its argument in fixed point, and evaluates a piecewise polynomial.
// docs/rtl-arithmetic.md gives their errors.

#include "rtl/generator/lanes/floats.hpp"

namespace wavelane::rtl::lanes {

Wire float_exp(Format format, const Wire& x);
/// Of |x|. It is zero from 8 on, where erfc is below 2e-29.
Wire float_erfc(Format format, const Wire& x);
/// exp(x²) erfc(|x|). It is zero from 16 on, where its factor exp(−x²) is below 1e-111.
Wire float_scaled_erfc(Format format, const Wire& x);
/// Of |x|.
Wire float_inverse_root(Format format, const Wire& x);
/// The cosine and the sine of 2π times the turns. Below 64 bits, 2²⁶ turns or more count as none.
std::vector<Wire> float_phase(Format format, const Wire& turns);

}  // namespace wavelane::rtl::lanes
