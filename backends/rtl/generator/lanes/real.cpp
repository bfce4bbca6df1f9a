#include "rtl/generator/lanes/real.hpp"

#include <fmt/format.h>

#include <bit>

#include "rtl/generator/lanes/functions.hpp"

namespace wavelane::rtl::lanes {
namespace {

Real through(const std::string& unit, const Real& a) {
    return {a.units, call(a.units->circuits.at(unit), {a.bits})[0]};
}

Real through(const std::string& unit, const Real& a, const Real& b) {
    return {a.units, call(a.units->circuits.at(unit), {a.bits, b.bits})[0]};
}

bool is_narrow(const Units& units) {
    return units.format.bits < double_format.bits;
}

Real constant(const Units* units, double value) {
    const Wire bits = std::bit_cast<std::uint64_t>(value);
    return {units, is_narrow(*units) ? narrowed(units->format, bits) : bits};
}

Real negated(const Real& a) {
    return {a.units, a.bits ^ (Integer{1} << (a.units->format.bits - 1))};
}

Real reciprocal_of(const Real& a) {
    if (!a.reciprocal) {
        throw std::invalid_argument("a rule divides by a number whose reciprocal is not at hand");
    }
    return {a.units, *a.reciprocal};
}

}  // namespace

Units::Units(Format own) : format(own) {
    const auto define = [&](const std::string& name) -> Circuit& {
        const auto circuit =
            std::make_shared<Circuit>(Circuit{fmt::format("{}_{}", name, format.bits)});
        circuits.emplace(name, circuit);
        return *circuit;
    };
    for (const auto& [name, operation] :
         {std::pair("add", &float_sum), std::pair("multiply", &float_product)}) {
        Circuit& unit = define(name);
        const Wire a = unit.input("a", format.bits);
        unit.outputs = {{"result", operation(format, a, unit.input("b", format.bits))}};
    }
    for (const auto& [name, function] :
         {std::pair("exp", &float_exp), std::pair("erfc", &float_erfc),
          std::pair("scaled_erfc", &float_scaled_erfc),
          std::pair("inverse_root", &float_inverse_root)}) {
        Circuit& unit = define(name);
        // The sign is always zero, but it is part of the port.
        const Wire result = function(format, unit.input("a", format.bits));
        unit.outputs = {{"result", padded(result, format.bits)}};
    }
    Circuit& unit = define("phase");
    const std::vector<Wire> results = float_phase(format, unit.input("a", format.bits));
    unit.outputs = {{"cosine", results[0]}, {"sine", results[1]}};
    if (is_narrow(*this)) {
        Circuit& rounding = define("narrow");
        rounding.outputs = {{"result", narrowed(format, rounding.input("a", double_format.bits))}};
    }
}

Real from_double(const Units& units, const Wire& bits) {
    return is_narrow(units) ? through("narrow", {&units, bits}) : Real{&units, bits};
}

Wire to_double(const Real& a) {
    return is_narrow(*a.units) ? widened(a.units->format, a.bits) : a.bits;
}

Real operator+(const Real& a, const Real& b) {
    return through("add", a, b);
}

Real operator-(const Real& a, const Real& b) {
    return a + negated(b);
}

Real operator-(double a, const Real& b) {
    return constant(b.units, a) - b;
}

Real operator*(const Real& a, const Real& b) {
    return through("multiply", a, b);
}

Real operator*(double a, const Real& b) {
    return a == 1 ? b : constant(b.units, a) * b;
}

Real operator/(const Real& a, const Real& b) {
    return a * reciprocal_of(b);
}

Real operator/(double a, const Real& b) {
    return a * reciprocal_of(b);
}

Wire operator<(const Real& a, const Real& b) {
    return float_less(a.units->format, a.bits, b.bits);
}

Wire operator>(const Real& a, double b) {
    return constant(a.units, b) < a;
}

Real either(const Wire& flag, const Real& if_set, const Real& if_clear) {
    return {if_set.units, select(flag, if_set.bits, if_clear.bits)};
}

Real either(const Wire& flag, const Real& if_set, double if_clear) {
    return either(flag, if_set, constant(if_set.units, if_clear));
}

Real larger(const Real& a, double b) {
    return either(a > b, a, b);
}

Real smaller(const Real& a, const Real& b) {
    return either(b < a, b, a);
}

Real fabs(const Real& a) {
    return {a.units, Unpacked(a.units->format, a.bits).magnitude};
}

Real sqrt(const Real& a) {
    const Real inverse = through("inverse_root", a);
    return {a.units, (a * inverse).bits, inverse.bits};
}

Real decay(const Real& a) {
    return through("exp", negated(a));
}

Real scaled_erfc(const Real& a) {
    return through("scaled_erfc", a);
}

Real gaussian_tail(const Real& a) {
    return through("erfc", a);
}

std::pair<Real, Real> phase(const Real& turns) {
    const std::vector<Wire> results = call(turns.units->circuits.at("phase"), {turns.bits});
    return {{turns.units, results[0]}, {turns.units, results[1]}};
}

}  // namespace wavelane::rtl::lanes
