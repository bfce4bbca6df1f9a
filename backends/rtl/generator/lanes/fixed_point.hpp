#pragma once

#include <functional>

#include "rtl/generator/lanes/circuit.hpp"

namespace wavelane::rtl::lanes {

/// a × b without its lowest `dropped` bits, to within two units. It is a truncated multiplier: the
/// partial products that hardly reach the result are left out.
Wire truncated_product(const Wire& a, const Wire& b, int dropped);

/// f(x) with `fraction` bits after the point, for a fraction x of `width` bits. Within each of 512
/// segments it is the Chebyshev series of f, of the least degree that comes within two units, and
/// is evaluated by Horner's rule. f must not be negative.
Wire piecewise_polynomial(const std::function<long double(long double)>& f, const Wire& x,
                          int width, int fraction);

}  // namespace wavelane::rtl::lanes
