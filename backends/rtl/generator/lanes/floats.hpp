#pragma once

// Floats in IEEE's layout, with less than IEEE's arithmetic, which saves area. Subnormals count as
// zero, a NaN counts as infinite, and an infinity spreads through sums and products. Ties round
// away from zero.

#include "rtl/generator/lanes/circuit.hpp"

namespace wavelane::rtl::lanes {

struct Format {
    int bits;

    [[nodiscard]] constexpr int exponent() const { return bits == 64 ? 11 : 8; }
    [[nodiscard]] constexpr int fraction() const { return bits - 1 - exponent(); }
    [[nodiscard]] constexpr int bias() const { return (1 << (exponent() - 1)) - 1; }
};

inline constexpr Format double_format{64};

struct Unpacked {
    Unpacked(Format format, const Wire& x);

    Wire sign;
    Wire magnitude;
    Wire exponent;     ///< With its bias.
    Wire significand;  ///< With a leading one, even for zero.
    Wire zero;
    Wire infinite;
};

/// What a float has beside its digits. `infinite` overrules `zero`.
struct Outline {
    Wire sign = 0;
    Wire scale = 0;  ///< A power of two.
    Wire zero = 0;
    Wire infinite = 0;
};

/// Rounds a number that has `fraction` bits after its point. A limit on the leading zeros of its
/// wire spares most of the shifter.
Wire to_float(Format format, const Wire& fixed, int fraction, const Outline& outline,
              int most_zeros = 63);

struct Fixed {
    Wire value;
    Wire too_large;  ///< The value is then zero.
};

/// A float's magnitude, with so many bits before and after the point.
Fixed to_fixed(Format format, const Unpacked& x, int integer, int fraction);

Wire narrowed(Format format, const Wire& double_bits);
Wire widened(Format format, const Wire& x);
Wire float_sum(Format format, const Wire& a, const Wire& b);
Wire float_product(Format format, const Wire& a, const Wire& b);
/// −0 is less than 0.
Wire float_less(Format format, const Wire& a, const Wire& b);

}  // namespace wavelane::rtl::lanes
