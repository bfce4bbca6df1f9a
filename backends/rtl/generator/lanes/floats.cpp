#include "rtl/generator/lanes/floats.hpp"

#include <algorithm>

#include "rtl/generator/lanes/fixed_point.hpp"

namespace wavelane::rtl::lanes {
namespace {

/// The bits that an aligned operand keeps below the other's last.
constexpr int sum_guard = 3;

/// A shift by two bits of the count in each stage, the largest first. One LUT does that for one
/// bit; without the registers, synthesis takes half as many again.
template <class Shift>
Wire in_stages(Wire a, const Wire& count, Shift shift) {
    for (int place = (count->width() - 1) / 2 * 2; place > 0; place -= 2) {
        a = shift(a, field(count, place, 2) << place);
        a = delayed(a, a->stage + 1);
    }
    return shift(a, field(count, 0, 2));
}

/// a >> count, or zero if `vanishes`. A count beyond the wire's width needs no wider shifter.
Wire shifted_down(const Wire& a, const Wire& count, const Wire& vanishes) {
    const int bits = Wire(a->width())->width();
    const Wire limited =
        select(is_zero(count >> bits) & (vanishes ^ 1), field(count, 0, bits), ones(bits));
    return in_stages(a, delayed(limited, limited->stage + 1),
                     [](const Wire& x, const Wire& by) { return x >> by; });
}

}  // namespace

Unpacked::Unpacked(Format format, const Wire& x)
    : sign(field(x, format.bits - 1, 1)),
      magnitude(field(x, 0, format.bits - 1)),
      exponent(field(x, format.fraction(), format.exponent())),
      significand(join(1, field(x, 0, format.fraction()), format.fraction())),
      zero(is_zero(exponent)),
      infinite(is_zero(exponent ^ ones(format.exponent()))) {}

Wire to_float(Format format, const Wire& fixed, int fraction, const Outline& outline,
              int most_zeros) {
    const int width = fixed->width();
    const int kept = format.fraction();
    const Wire zeros =
        most_zeros == 0 ? 0 : leading_zeros(fixed >> std::max(width - 1 - most_zeros, 0));
    const Wire zero = most_zeros < width ? outline.zero : outline.zero | is_zero(fixed);
    const Wire exponent = outline.scale + (format.bias() + width - 1 - fraction) - zeros;
    const Wire normal = in_stages(fixed, zeros, shifted_within);
    // Rounding may carry into the exponent.
    const Wire rounded =
        join(field(exponent, 0, format.exponent()), field(normal, width - 1 - kept, kept), kept) +
        field(normal, width - 2 - kept, 1);

    const Integer infinity = ones(format.exponent());
    const Wire infinite = outline.infinite | ((infinity - 1 < exponent) & (zero ^ 1));
    const Wire special = infinite | zero | (exponent < 1);
    const Wire high =
        select(special, select(infinite, infinity, 0), field(rounded, kept, format.exponent()));
    return join(outline.sign, join(high, select(special, 0, field(rounded, 0, kept)), kept),
                format.bits - 1);
}

Fixed to_fixed(Format format, const Unpacked& x, int integer, int fraction) {
    const Wire places = format.bias() + integer - 1 - x.exponent;
    return {shifted_down(x.significand << (integer + fraction - 1 - format.fraction()), places, 0),
            places < 0};
}

Wire narrowed(Format format, const Wire& double_bits) {
    const Unpacked x(double_format, double_bits);
    return to_float(format, x.significand, double_format.fraction() + double_format.bias(),
                    {x.sign, x.exponent}, 0);
}

Wire widened(Format format, const Wire& x) {
    const Unpacked parts(format, x);
    const Wire exponent =
        select(parts.infinite, ones(double_format.exponent()),
               select(parts.zero, 0, parts.exponent + (double_format.bias() - format.bias())));
    const Wire fraction = field(x, 0, format.fraction())
                          << (double_format.fraction() - format.fraction());
    return join(parts.sign, join(exponent, fraction, double_format.fraction()),
                double_format.bits - 1);
}

/// The usual adder with a single path: align, add, normalise and round.
Wire float_sum(Format format, const Wire& a, const Wire& b) {
    const Wire swap = Unpacked(format, a).magnitude < Unpacked(format, b).magnitude;
    const Unpacked larger(format, select(swap, b, a));
    const Unpacked smaller(format, select(swap, a, b));
    const Wire subtract = larger.sign ^ smaller.sign;
    const Wire distance = field(larger.exponent - smaller.exponent, 0, format.exponent());
    const Wire aligned = shifted_down(smaller.significand << sum_guard, distance, smaller.zero);
    // An extra low bit carries the one that completes the two's complement.
    const int width = format.fraction() + sum_guard + 2;
    const Wire sum = join(larger.significand << sum_guard, subtract, 1) +
                     join(select(subtract, aligned ^ ones(width), aligned), subtract, 1);
    return to_float(format, field(sum, 1, width), format.fraction() + sum_guard + format.bias(),
                    {larger.sign, larger.exponent, larger.zero, larger.infinite});
}

Wire float_product(Format format, const Wire& a, const Wire& b) {
    const Unpacked x(format, a);
    const Unpacked y(format, b);
    const int kept = format.fraction() + 1;
    const Wire product =
        truncated_product(x.significand, y.significand, 2 * format.fraction() - kept);
    return to_float(
        format, field(product, 0, kept + 2), kept + 2 * format.bias(),
        {x.sign ^ y.sign, x.exponent + y.exponent, x.zero | y.zero, x.infinite | y.infinite}, 1);
}

Wire float_less(Format format, const Wire& a, const Wire& b) {
    const auto key = [&](const Wire& x) {
        const Unpacked parts(format, x);
        return join(parts.sign ^ 1,
                    select(parts.sign, parts.magnitude ^ ones(format.bits - 1), parts.magnitude),
                    format.bits - 1);
    };
    return key(a) < key(b);
}

}  // namespace wavelane::rtl::lanes
