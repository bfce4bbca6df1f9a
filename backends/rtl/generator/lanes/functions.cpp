#include "rtl/generator/lanes/functions.hpp"

#include <cmath>
#include <numbers>

#include "rtl/generator/lanes/fixed_point.hpp"

namespace wavelane::rtl::lanes {
namespace {

/// A narrow float keeps few digits of a larger angle's phase. The limit halves a shifter.
constexpr int most_narrow_turn_bits = 26;

/// The bits after the point in fixed-point steps: three more than a value just below one has.
int working_bits(Format format) {
    return format.fraction() + 4;
}

/// With so many bits after the point, which may be more than a long double has. It is the quotient
/// of 1 and ln 2 = Σ 2^−k / k.
Integer log2_e(int fraction) {
    constexpr int precision = 120;
    Integer ln_2 = 0;
    for (int k = 1; k <= precision; ++k) {
        ln_2 += (Integer{1} << (precision - k)) / k;
    }
    Integer remainder = Integer{1} << precision;
    Integer quotient = 0;
    for (int bit = 0; bit <= fraction; ++bit) {
        quotient = 2 * quotient + remainder / ln_2;
        remainder = 2 * (remainder % ln_2);
    }
    return quotient;
}

/// f(|x|) below 2 to the power of `integer`, and zero from there on.
Wire tabulated(Format format, const Wire& x, long double (*f)(long double), int integer,
               int most_zeros) {
    const int bits = working_bits(format);
    const auto [fixed, too_large] = to_fixed(format, Unpacked(format, x), integer, bits);
    const Wire value = piecewise_polynomial(
        [=](long double u) { return f(std::ldexp(u, integer)); }, fixed, integer + bits, bits);
    return to_float(format, value, bits, {.zero = too_large}, most_zeros);
}

}  // namespace

/// exp(x) = 2^−n 2^−f, where n and f are the integer and the fraction of −x log₂ e.
Wire float_exp(Format format, const Wire& x) {
    const int bits = working_bits(format);
    const int integer = format.exponent() - 1;
    const Unpacked parts(format, x);
    const auto [fixed, too_large] = to_fixed(format, parts, integer, bits + 1);
    const int used = integer + bits + 2;
    const Wire size = truncated_product(fixed, log2_e(used), used + 1);
    const int width = size->width() + 1;
    const Wire power = signed_field(select(parts.sign, size, size ^ ones(width)), 0, width);
    const Wire value = piecewise_polynomial([](long double f) { return std::exp2(-f); },
                                            field(power, 0, bits), bits, bits);
    return to_float(format, value, bits,
                    {0, 0 - (power >> bits), too_large, too_large & (parts.sign ^ 1)}, 2);
}

Wire float_erfc(Format format, const Wire& x) {
    return tabulated(
        format, x, [](long double u) { return std::erfc(u); }, 3, 63);
}

Wire float_scaled_erfc(Format format, const Wire& x) {
    // It falls to 0.035.
    return tabulated(
        format, x, [](long double u) { return std::exp(u * u) * std::erfc(u); }, 4, 5);
}

/// An even power of two is taken out. The table's first half is for 1 to 2, and its second for 2
/// to 4.
Wire float_inverse_root(Format format, const Wire& x) {
    const Unpacked parts(format, x);
    const Wire power = parts.exponent - format.bias();
    const Wire value = piecewise_polynomial(
        [](long double u) { return 1 / std::sqrt(u < 0.5L ? 1 + 2 * u : 4 * u); },
        join(field(power, 0, 1), field(x, 0, format.fraction()), format.fraction()),
        format.fraction() + 1, working_bits(format));
    return to_float(format, value, working_bits(format),
                    {0, 0 - (power >> 1), parts.infinite, parts.zero}, 2);
}

/// Whole turns fall away exactly, and the tables cover a quarter of one.
std::vector<Wire> float_phase(Format format, const Wire& turns) {
    constexpr long double quarter = std::numbers::pi_v<long double> / 2;
    const int bits = working_bits(format);
    const Unpacked parts(format, turns);
    const int integer = std::min(format.fraction(), format.bits < 64 ? most_narrow_turn_bits : 64);
    const Wire fixed = to_fixed(format, parts, integer, bits + 2).value;
    const Wire angle = field(fixed, 0, bits);
    const Wire odd_quarter = field(fixed, bits, 1);
    const Wire second_half = field(fixed, bits + 1, 1);
    const Wire cosine = piecewise_polynomial([](long double u) { return std::cos(quarter * u); },
                                             angle, bits, bits);
    const Wire sine = piecewise_polynomial([](long double u) { return std::sin(quarter * u); },
                                           angle, bits, bits);
    return {to_float(format, select(odd_quarter, sine, cosine), bits, {odd_quarter ^ second_half}),
            to_float(format, select(odd_quarter, cosine, sine), bits, {second_half ^ parts.sign})};
}

}  // namespace wavelane::rtl::lanes
