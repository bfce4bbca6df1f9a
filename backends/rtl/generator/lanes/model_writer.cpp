#include <fmt/format.h>

#include "rtl/generator/lanes/writers.hpp"

namespace wavelane::rtl::lanes {
namespace {

using Kind = Gate::Kind;

/// The quickest type that holds all of a gate's values.
std::string_view model_type(const Gate& gate) {
    if (gate.width() > 64) {
        return "Integer";
    }
    return gate.is_signed() ? "Signed" : "Word";
}

std::string model_literal(Integer value) {
    const auto low = static_cast<std::uint64_t>(value);
    return value == low ? fmt::format("{:#x}U", low)
                        : fmt::format("Integer({}) << 64 | {:#x}U", value >> 64, low);
}

/// The value, before it is cast to the gate's type.
std::string model_expression(const Gate& gate, const std::vector<std::string>& operands) {
    const std::string_view type = model_type(gate);
    switch (gate.kind) {
        case Kind::constant:
            return model_literal(gate.least);
        case Kind::input:
            return fmt::format("in[{}]", gate.number);
        case Kind::shift_right:
            return fmt::format("{}({}) >> {}", gate.operands[1]->most < 64 ? "" : "Integer",
                               operands[0], operands[1]);
        case Kind::wrap:
            return gate.is_signed()
                       ? fmt::format("{0}({1}) << {2} >> {2}", type, operands[0],
                                     (128 - gate.width()) % 64)
                       : fmt::format("{} & ({})", operands[0], model_literal(ones(gate.width())));
        case Kind::is_zero:
            return operands[0] + " == 0";
        case Kind::leading_zeros:
            return fmt::format("std::countl_zero({} | 1U) - {}", operands[0],
                               64 - gate.operands[0]->width());
        case Kind::select:
            return fmt::format("choose<{}>({})", type, fmt::join(operands, ", "));
        case Kind::result:
            return fmt::format("{}[{}]", operands[0], gate.number);
        default:
            return fmt::format("{0}({1}) {2} {0}({3})", type, operands[0], symbol_of(gate.kind),
                               operands[1]);
    }
}

std::string model_statement(const Gate& gate, const std::string& name,
                            const std::vector<std::string>& operands) {
    if (gate.kind == Kind::call) {
        return fmt::format(
            "    const Word {0}_in[]{{{1}}};\n    Word {0}[{2}];\n    {3}({0}_in, {0});\n", name,
            fmt::join(operands, ", "), gate.callee->outputs.size(), gate.callee->name);
    }
    if (gate.kind == Kind::look_up) {
        return fmt::format(
            "    static constexpr {0} {1}_table[]{{{2}}};\n    const {0} {1} = {1}_table[{3}];\n",
            model_type(gate), name, fmt::join(gate.table, ", "), operands[0]);
    }
    return fmt::format("    const auto {} = {}({});\n", name, model_type(gate),
                       model_expression(gate, operands));
}

}  // namespace

std::string model_of(const Circuit& circuit) {
    std::map<const Gate*, std::string> names;
    std::string body;
    for (const Gate* gate : circuit.gates()) {
        std::vector<std::string> operands;
        for (const Wire& operand : gate->operands) {
            operands.push_back(names.at(&operand.gate()));
        }
        const std::string name = fmt::format("w{}", names.size());
        names.emplace(gate, name);
        body += model_statement(*gate, name, operands);
    }
    for (std::size_t k = 0; k < circuit.outputs.size(); ++k) {
        body += fmt::format("    out[{}] = {};\n", k, names.at(&circuit.outputs[k].wire.gate()));
    }
    return fmt::format("inline void {}(const Word* in, Word* out) {{\n{}}}\n\n", circuit.name,
                       body);
}

}  // namespace wavelane::rtl::lanes
