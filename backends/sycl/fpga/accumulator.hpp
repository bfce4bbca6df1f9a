#pragma once

#include "fpga/spellings.hpp"

namespace wavelane::dpcpp::fpga {

/// Running sums in a shift register. Each comes round once in `Depth` turns, so a pipeline can
/// start an addition in every cycle although one takes many.
template <class Value, int Depth>
class RotatingAccumulator {
public:
    [[nodiscard]] const Value& operator[](int place) const { return sums_[place]; }
    [[nodiscard]] const Value& oldest() const { return sums_[0]; }

    /// Drops the oldest sum, and appends its successor.
    [[gnu::always_inline]] void rotate(const Value newest) {
#pragma unroll
        for (int place = 1; place < Depth; ++place) {
            sums_[place - 1] = sums_[place];
        }
        sums_[Depth - 1] = newest;
    }

    /// Joins the sums with one adder, and leaves them empty.
    template <class Joining>
    [[gnu::always_inline]] Value drain() {
        Value total{};
#pragma unroll 1
        for (int turn = 0; turn < Depth; ++turn) {
            total = Joining::join(total, oldest());
            rotate(Value{});
        }
        return total;
    }

private:
    IN_REGISTERS Value sums_[Depth]{};
};

}  // namespace wavelane::dpcpp::fpga
