#pragma once

// The generated circuits as C++ functions, which give the hardware's bits.

#include <cstdint>
#include <span>
#include <string_view>

namespace wavelane::rtl {

struct CircuitModel {
    std::string_view name;  ///< That of its module, like `exp_40`.
    int latency;
    void (*evaluate)(const std::uint64_t* inputs, std::uint64_t* outputs);
};

std::span<const CircuitModel> circuit_models();

/// Throws if the build does not have that width.
const CircuitModel& circuit_model(std::string_view name, int bits);

}  // namespace wavelane::rtl
