#include "rtl/generator/lanes/circuit.hpp"

#include <algorithm>
#include <functional>
#include <set>

namespace wavelane::rtl::lanes {
namespace {

using Kind = Gate::Kind;

/// The levels of LUTs in a stage. It gives paths about as long as those of the IEEE operators.
constexpr int stage_depth = 5;

int bits_of(Integer magnitude) {
    int count = 0;
    for (; magnitude > 0; magnitude >>= 1) {
        ++count;
    }
    return count;
}

bool is_constant(const Wire& a) {
    return a->kind == Kind::constant;
}

bool equals(const Wire& a, Integer value) {
    return is_constant(a) && a->least == value;
}

Gate scheduled(Gate gate, int levels) {
    gate.steady = true;
    for (const Wire& operand : gate.operands) {
        gate.stage = std::max(gate.stage, operand->stage);
        gate.steady = gate.steady && operand->steady;
    }
    for (const Wire& operand : gate.operands) {
        gate.depth = std::max(gate.depth, operand->stage == gate.stage ? operand->depth : 0);
    }
    gate.depth += levels;
    if (gate.depth > stage_depth) {
        ++gate.stage;
        gate.depth = levels;
    }
    gate.first_stage = gate.stage;
    return gate;
}

Wire place(Gate gate, int levels) {
    return gate.least == gate.most ? Wire(gate.least) : Wire(scheduled(std::move(gate), levels));
}

/// For an operation that is monotonic in each operand.
template <class Operation>
Gate monotonic(Kind kind, const Wire& a, const Wire& b, Operation operation) {
    const auto [least, most] =
        std::minmax({operation(a->least, b->least), operation(a->least, b->most),
                     operation(a->most, b->least), operation(a->most, b->most)});
    return {kind, {a, b}, least, most};
}

Wire carry_chain(const Gate& gate) {
    return place(gate, 2 + gate.width() / 40);
}

/// A count that varies should have no more than four values, among which a LUT chooses.
int shift_levels(const Wire& count) {
    return is_constant(count) ? 0 : 1;
}

template <class Operation>
Wire bitwise(Kind kind, const Wire& a, const Wire& b, Operation operation) {
    if (is_constant(a) && is_constant(b)) {
        return operation(a->least, b->least);
    }
    return place({kind, {a, b}, 0, ones(std::max(a->width(), b->width()))},
                 is_constant(a) || is_constant(b) ? 0 : 1);
}

Wire wrap(const Wire& a, Integer least, Integer most) {
    if (is_constant(a)) {
        return ((a->least - least) & (most - least)) + least;
    }
    return a->least >= least && a->most <= most ? a : place({Kind::wrap, {a}, least, most}, 0);
}

}  // namespace

Wire::Wire(Integer constant)
    : Wire(Gate{.kind = Kind::constant, .least = constant, .most = constant, .steady = true}) {}

Wire::Wire(Gate gate) : gate_(std::make_shared<const Gate>(std::move(gate))) {}

int Gate::width() const {
    return std::max(1, bits_of(std::max(most, -least - 1)) + (is_signed() ? 1 : 0));
}

Wire Circuit::input(const std::string& port, int width, bool steady) {
    const int number = static_cast<int>(inputs.size());
    inputs.push_back(
        {port,
         Wire({.kind = Kind::input, .most = ones(width), .number = number, .steady = steady})});
    return inputs.back().wire;
}

int Circuit::latency() const {
    int last = 0;
    for (const Port& output : outputs) {
        last = std::max(last, output.wire->stage);
    }
    return last + 1;
}

std::vector<const Gate*> Circuit::gates() const {
    std::vector<const Gate*> order;
    std::set<const Gate*> seen;
    const std::function<void(const Wire&)> visit = [&](const Wire& wire) {
        if (seen.insert(&wire.gate()).second) {
            std::ranges::for_each(wire->operands, visit);
            order.push_back(&wire.gate());
        }
    };
    for (const Port& output : outputs) {
        visit(output.wire);
    }
    return order;
}

Wire operator+(const Wire& a, const Wire& b) {
    if (equals(a, 0) || equals(b, 0)) {
        return equals(a, 0) ? b : a;
    }
    return carry_chain(monotonic(Kind::add, a, b, std::plus()));
}

Wire operator-(const Wire& a, const Wire& b) {
    return carry_chain(monotonic(Kind::subtract, a, b, std::minus()));
}

Wire operator*(const Wire& a, const Wire& b) {
    return place(monotonic(Kind::multiply, a, b, std::multiplies()), stage_depth);
}

Wire operator<<(const Wire& a, const Wire& count) {
    const auto shift = [](Integer value, Integer by) { return value << by; };
    return equals(count, 0)
               ? a
               : place(monotonic(Kind::shift_left, a, count, shift), shift_levels(count));
}

Wire operator>>(const Wire& a, const Wire& count) {
    const auto shift = [](Integer value, Integer by) { return value >> by; };
    return equals(count, 0)
               ? a
               : place(monotonic(Kind::shift_right, a, count, shift), shift_levels(count));
}

Wire operator&(const Wire& a, const Wire& b) {
    return bitwise(Kind::bit_and, a, b, std::bit_and());
}

Wire operator|(const Wire& a, const Wire& b) {
    return bitwise(Kind::bit_or, a, b, std::bit_or());
}

Wire operator^(const Wire& a, const Wire& b) {
    return bitwise(Kind::bit_xor, a, b, std::bit_xor());
}

Wire operator<(const Wire& a, const Wire& b) {
    if (a->most < b->least || a->least >= b->most) {
        return a->most < b->least ? 1 : 0;
    }
    if (equals(b, 0)) {
        return field(a, a->width() - 1, 1);
    }
    const int width = std::max(a->width(), b->width());
    return place({Kind::less, {a, b}, 0, 1}, width > 12 ? 3 : 2);
}

Wire field(const Wire& a, int first, int count) {
    return wrap(a >> first, 0, ones(count));
}

Wire signed_field(const Wire& a, int first, int count) {
    return wrap(a >> first, -ones(count - 1) - 1, ones(count - 1));
}

Wire shifted_within(const Wire& a, const Wire& count) {
    return equals(count, 0) ? a : place({Kind::shift_left, {a, count}, 0, ones(a->width())}, 1);
}

Wire padded(const Wire& a, int width) {
    return place({Kind::wrap, {a}, 0, ones(width)}, 0);
}

Wire join(const Wire& high, const Wire& low, int low_width) {
    return place(monotonic(Kind::bit_or, high << low_width, low, std::plus()), 0);
}

Wire is_zero(const Wire& a) {
    if (is_constant(a)) {
        return a->least == 0 ? 1 : 0;
    }
    return place({Kind::is_zero, {a}, 0, 1}, a->width() > 6 ? 2 : 1);
}

Wire leading_zeros(const Wire& a) {
    return place({Kind::leading_zeros, {a}, 0, a->width() - 1}, a->width() > 8 ? 4 : 1);
}

Wire select(const Wire& flag, const Wire& if_set, const Wire& if_clear) {
    if (is_constant(flag)) {
        return flag->least != 0 ? if_set : if_clear;
    }
    return place({Kind::select,
                  {flag, if_set, if_clear},
                  std::min(if_set->least, if_clear->least),
                  std::max(if_set->most, if_clear->most)},
                 1);
}

Wire look_up(std::vector<Integer> table, const Wire& address) {
    const auto [least, most] = std::ranges::minmax(table);
    Gate gate = scheduled({Kind::look_up, {address}, least, most, 0, std::move(table)}, 1);
    ++gate.stage;
    gate.depth = stage_depth;  // A block RAM is slow to give its entry.
    return Wire(std::move(gate));
}

Wire delayed(const Wire& a, int stage) {
    if (stage <= a->stage) {
        return a;
    }
    Gate gate = scheduled({Kind::wrap, {a}, a->least, a->most}, 0);
    gate.first_stage = gate.stage = stage;
    gate.depth = 0;
    return Wire(std::move(gate));
}

std::vector<Wire> call(const std::shared_ptr<const Circuit>& callee, std::vector<Wire> arguments) {
    // The callee may need all of its first stage.
    Gate gate = scheduled({.kind = Kind::call, .operands = std::move(arguments), .callee = callee},
                          stage_depth);
    gate.stage += callee->latency();
    gate.depth = 0;
    const Wire instance(std::move(gate));
    std::vector<Wire> results;
    for (const Port& output : callee->outputs) {
        const int number = static_cast<int>(results.size());
        results.push_back(
            place({Kind::result, {instance}, 0, ones(output.wire->width()), number}, 0));
    }
    return results;
}

}  // namespace wavelane::rtl::lanes
