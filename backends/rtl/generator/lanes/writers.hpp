#pragma once

#include <map>
#include <string>

#include "rtl/generator/lanes/circuit.hpp"

namespace wavelane::rtl::lanes {

/// Of an operation that both languages write between its operands.
inline std::string_view symbol_of(Gate::Kind kind) {
    using enum Gate::Kind;
    static const std::map<Gate::Kind, std::string_view> symbols{
        {add, "+"},     {subtract, "-"}, {multiply, "*"}, {shift_left, "<<"},
        {bit_and, "&"}, {bit_or, "|"},   {bit_xor, "^"}};
    return symbols.at(kind);
}

/// A module with the circuit's name and ports, after `clock` and `enable`.
std::string verilog_of(const Circuit& circuit);

/// A C++ function with that name, which gives the same bits; see simulation/circuit_models.hpp.
std::string model_of(const Circuit& circuit);

}  // namespace wavelane::rtl::lanes
