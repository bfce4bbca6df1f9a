#pragma once

// The bits of hardware/engines/pair_lane.sv, without its cycles.

#include "rtl/driver/lane_layout.hpp"
#include "rtl/simulation/circuit_models.hpp"

namespace wavelane::rtl {

/// The bits of hardware/operators/wide_sum.sv, which explains the method.
class WideSum {
public:
    void add(std::span<const std::uint64_t> terms);
    [[nodiscard]] double result() const;

private:
    std::array<std::int64_t, 3> bins_{};
    int top_ = 0;
    bool spoilt_ = false;
};

class LaneModel {
public:
    static constexpr int most_words = 17;
    using Sums = std::array<double, 8>;

    LaneModel(LaneKernel kernel, int bits);

    /// Adds a term, whose scalars, row and column follow each other.
    void add(const std::uint64_t* words);
    void add(const double* scalars, const double* row, const double* column);
    /// Gives the sums, and starts new ones.
    Sums close();

private:
    void add_waiting();

    /// Terms wait until they fill a batch, which is several times quicker than one at a time.
    alignas(64) std::array<Batch, most_words> words_{};
    int waiting_ = 0;
    LaneKernel kernel_;
    std::array<const CircuitModel*, 2> halves_;
    std::array<WideSum, std::tuple_size_v<Sums>> sums_;
};

/// The cycles from a lane's `last` to its `done`.
int lane_latency(LaneKernel kernel, int bits);

}  // namespace wavelane::rtl
