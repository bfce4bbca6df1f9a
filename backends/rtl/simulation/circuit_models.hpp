#pragma once

// The generated circuits as C++ functions, which give the hardware's bits.

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace wavelane::rtl {

inline constexpr int batch_size = 32;
/// The values of one port in so many cycles.
using Batch = std::array<std::uint64_t, batch_size>;

struct CircuitModel {
    std::string_view name;  ///< That of its module, like `exp_40`.
    int latency;
    /// For the first `count` cycles of the batches, and perhaps for some more.
    void (*evaluate)(const Batch* inputs, Batch* outputs, int count);
};

std::span<const CircuitModel> circuit_models();

/// Throws if the build does not have that width.
const CircuitModel& circuit_model(std::string_view name, int bits);

}  // namespace wavelane::rtl
