#pragma once

// Pipelined circuits of integer operations. Every wire knows the range of its values, from which
// its width follows, so nothing overflows. It also knows its stage: an operation goes into the
// earliest stage that still has time for it.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace wavelane::rtl::lanes {

__extension__ using Integer = __int128;

constexpr Integer ones(int count) {
    return (Integer{1} << count) - 1;
}

struct Gate;
struct Circuit;

class Wire {
public:
    Wire(Integer constant);  // NOLINT(google-explicit-constructor): constants mix with wires.
    explicit Wire(Gate gate);

    const Gate* operator->() const { return gate_.get(); }
    [[nodiscard]] const Gate& gate() const { return *gate_; }

private:
    std::shared_ptr<const Gate> gate_;
};

struct Gate {
    enum class Kind : std::uint8_t {
        constant,
        input,
        add,
        subtract,
        multiply,
        shift_left,
        shift_right,
        bit_and,
        bit_or,
        bit_xor,
        wrap,  ///< The low bits of the operand that the range has room for.
        less,
        is_zero,
        leading_zeros,
        select,
        look_up,
        call,
        result,  ///< One output of a call.
    };

    Kind kind;
    std::vector<Wire> operands;
    Integer least = 0;
    Integer most = 0;
    int number = 0;  ///< Of an input or a result.
    std::vector<Integer> table;
    std::shared_ptr<const Circuit> callee;

    int first_stage = 0;  ///< In which it reads its operands.
    int stage = 0;        ///< In which its value appears.
    int depth = 0;        ///< The levels of logic since the last register.
    bool steady = false;  ///< It keeps its value through a launch, and so needs no delay line.

    [[nodiscard]] bool is_signed() const { return least < 0; }
    [[nodiscard]] int width() const;
};

struct Port {
    std::string name;
    Wire wire;
};

/// It takes new inputs in every cycle. They and its outputs are unsigned, and of up to 64 bits.
struct Circuit {
    std::string name;
    std::vector<Port> inputs;
    std::vector<Port> outputs;

    Wire input(const std::string& port, int width, bool steady = false);
    /// In cycles, with a register on the outputs.
    [[nodiscard]] int latency() const;
    /// Those that the outputs depend on, each after its operands.
    [[nodiscard]] std::vector<const Gate*> gates() const;
};

Wire operator+(const Wire& a, const Wire& b);
Wire operator-(const Wire& a, const Wire& b);
/// One DSP, so the operands have at most 27 and 18 bits with their signs.
Wire operator*(const Wire& a, const Wire& b);
Wire operator<<(const Wire& a, const Wire& count);
Wire operator>>(const Wire& a, const Wire& count);
// These three take no negative numbers.
Wire operator&(const Wire& a, const Wire& b);
Wire operator|(const Wire& a, const Wire& b);
Wire operator^(const Wire& a, const Wire& b);
Wire operator<(const Wire& a, const Wire& b);

/// Some bits of the two's complement, as an unsigned number or a signed one.
Wire field(const Wire& a, int first, int count);
Wire signed_field(const Wire& a, int first, int count);
/// a << count, without the bits that leave the wire.
Wire shifted_within(const Wire& a, const Wire& count);
/// An unsigned number on a wider wire.
Wire padded(const Wire& a, int width);
/// `low` must be an unsigned number of at most `low_width` bits.
Wire join(const Wire& high, const Wire& low, int low_width);
Wire is_zero(const Wire& a);
/// Within the wire's width. The count for zero is arbitrary.
Wire leading_zeros(const Wire& a);
Wire select(const Wire& flag, const Wire& if_set, const Wire& if_clear);
/// A read of a block RAM, whose entry appears in the next stage.
Wire look_up(std::vector<Integer> table, const Wire& address);
/// The same value, no earlier than a stage.
Wire delayed(const Wire& a, int stage);
std::vector<Wire> call(const std::shared_ptr<const Circuit>& callee, std::vector<Wire> arguments);

}  // namespace wavelane::rtl::lanes
