#include <fmt/format.h>

#include <map>
#include <set>

#include "rtl/generator/lanes/writers.hpp"

namespace wavelane::rtl::lanes {
namespace {

using Kind = Gate::Kind;

std::string verilog_type(const Gate& gate) {
    return fmt::format("logic {}[{}:0]", gate.is_signed() ? "signed " : "", gate.width() - 1);
}

std::string verilog_literal(Integer value, const Gate& type) {
    return fmt::format("{}'{}h{:x}", type.width(), type.is_signed() ? "s" : "",
                       value & ones(type.width()));
}

class VerilogWriter {
public:
    explicit VerilogWriter(const Circuit& circuit) : circuit_(circuit) {}

    std::string write() {
        for (const Gate* gate : circuit_.gates()) {
            names_.emplace(gate, fmt::format("w{}", names_.size()));
            define(*gate);
        }
        std::string ports;
        for (const auto& [name, wire] : circuit_.inputs) {
            ports += fmt::format(",\n    input {} {}", verilog_type(wire.gate()), name);
        }
        for (const auto& [name, wire] : circuit_.outputs) {
            ports += fmt::format(",\n    output {} {}", verilog_type(wire.gate()), name);
            logic_ += fmt::format("  assign {} = {};\n", name, tap(wire, circuit_.latency()));
        }
        const std::string lines = delay_lines();
        return fmt::format(
            "// It takes {} cycles.\nmodule {} (\n    input logic clock,\n    input logic "
            "enable{}\n);\n{}{}  always_ff @(posedge clock)\n    if (enable) begin\n{}    "
            "end\nendmodule\n\n",
            circuit_.latency(), circuit_.name, ports, declarations_, logic_ + lines, registers_);
    }

private:
    /// The name of a wire's value in a stage.
    std::string tap(const Wire& wire, int stage) {
        if (wire->kind == Kind::constant) {
            return verilog_literal(wire->least, wire.gate());
        }
        const std::string& name = names_.at(&wire.gate());
        const int cycles = std::min(stage - wire->stage, wire->steady ? 1 : stage);
        if (cycles == 0) {
            return name;
        }
        Line& line = lines_[name];
        line.gate = &wire.gate();
        line.taps.insert(cycles);
        return fmt::format("{}_{}", name, cycles);
    }

    std::string delay_lines() {
        std::string text;
        for (const auto& [name, line] : lines_) {
            std::string source = name;
            int reached = 0;
            for (const int cycles : line.taps) {
                const std::string target = fmt::format("{}_{}", name, cycles);
                declarations_ += fmt::format("  {} {};\n", verilog_type(*line.gate), target);
                if (cycles == reached + 1) {
                    registers_ += fmt::format("      {} <= {};\n", target, source);
                } else {
                    text += fmt::format(
                        "  delay #({}, {}) of_{} (.clock, .enable, .in({}), .out({}));\n",
                        line.gate->width(), cycles - reached, target, source, target);
                }
                source = target;
                reached = cycles;
            }
        }
        return text;
    }

    void define(const Gate& gate) {
        if (gate.kind == Kind::constant) {
            return;
        }
        const std::string& name = names_.at(&gate);
        std::vector<std::string> operands;
        for (const Wire& operand : gate.operands) {
            operands.push_back(tap(operand, gate.first_stage));
        }
        if (gate.kind == Kind::call) {
            instantiate(*gate.callee, name, operands);
            return;
        }
        declarations_ += fmt::format("  {} {};\n", verilog_type(gate), name);
        if (gate.kind == Kind::look_up) {
            define_table(gate, name, operands[0]);
            return;
        }
        if (gate.kind == Kind::leading_zeros) {
            declarations_ += fmt::format("  logic [6:0] {}_count;\n", name);
            logic_ += fmt::format("  leading_zeros #({}) of_{} (.in({}), .count({}_count));\n",
                                  gate.operands[0]->width(), name, operands[0], name);
            operands[0] = name + "_count";
        }
        logic_ += fmt::format("  assign {} = {};\n", name, expression(gate, operands));
    }

    void instantiate(const Circuit& callee, const std::string& name,
                     const std::vector<std::string>& arguments) {
        std::string ports;
        for (std::size_t k = 0; k < arguments.size(); ++k) {
            ports += fmt::format(", .{}({}'({}))", callee.inputs[k].name,
                                 callee.inputs[k].wire->width(), arguments[k]);
        }
        for (std::size_t k = 0; k < callee.outputs.size(); ++k) {
            const auto& [port, wire] = callee.outputs[k];
            declarations_ += fmt::format("  {} {}_out{};\n", verilog_type(wire.gate()), name, k);
            ports += fmt::format(", .{}({}_out{})", port, name, k);
        }
        logic_ += fmt::format("  {} of_{} (.clock, .enable{});\n", callee.name, name, ports);
    }

    void define_table(const Gate& gate, const std::string& name, const std::string& address) {
        std::string entries;
        for (std::size_t k = 0; k < gate.table.size(); ++k) {
            entries += fmt::format("{}{}{}", k == 0 ? "" : ",", k % 8 == 0 ? "\n    " : " ",
                                   verilog_literal(gate.table[k], gate));
        }
        declarations_ += fmt::format("  (* rom_style = \"block\" *) {} {}_table[{}] = '{{{}}};\n",
                                     verilog_type(gate), name, gate.table.size(), entries);
        registers_ += fmt::format("      {0} <= {0}_table[{1}];\n", name, address);
    }

    /// A cast extends an operand by its own sign, and the rest is arithmetic modulo the width.
    [[nodiscard]] std::string expression(const Gate& gate,
                                         const std::vector<std::string>& operands) const {
        const auto cast = [&](int k) { return fmt::format("{}'({})", gate.width(), operands[k]); };
        switch (gate.kind) {
            case Kind::input:
                return circuit_.inputs[gate.number].name;
            case Kind::multiply:
                return gate.is_signed() ? fmt::format("signed'({}) * signed'({})", cast(0), cast(1))
                                        : fmt::format("{} * {}", cast(0), cast(1));
            case Kind::shift_left:
                return fmt::format("{} << {}", cast(0), operands[1]);
            case Kind::shift_right:
                return fmt::format("{}'({} >>> {})", gate.width(), operands[0], operands[1]);
            case Kind::wrap:
            case Kind::leading_zeros:
                return cast(0);
            case Kind::less:
                return fmt::format(
                    "signed'({0}'({1})) < signed'({0}'({2}))",
                    std::max(gate.operands[0]->width(), gate.operands[1]->width()) + 1, operands[0],
                    operands[1]);
            case Kind::is_zero:
                return operands[0] + " == '0";
            case Kind::select:
                return fmt::format("{} ? {} : {}", operands[0], cast(1), cast(2));
            case Kind::result:
                return fmt::format("{}_out{}", operands[0], gate.number);
            default:
                return fmt::format("{} {} {}", cast(0), symbol_of(gate.kind), cast(1));
        }
    }

    struct Line {
        const Gate* gate;
        std::set<int> taps;
    };

    const Circuit& circuit_;
    std::map<const Gate*, std::string> names_;
    std::map<std::string, Line> lines_;
    std::string declarations_;
    std::string logic_;
    std::string registers_;
};

}  // namespace

std::string verilog_of(const Circuit& circuit) {
    return VerilogWriter(circuit).write();
}

}  // namespace wavelane::rtl::lanes
