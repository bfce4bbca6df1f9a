#pragma once

#include <array>
#include <cstdint>

namespace wavelane::amr {

/// The numbers of glibc's unseeded rand(), on any system: the additive lagged Fibonacci generator
/// r[i] = r[i - 31] + r[i - 3], started from the generator of Park and Miller (1988).
class GlibcRandom {
public:
    static constexpr std::uint32_t largest = 2147483647;

    GlibcRandom() {
        constexpr std::uint64_t multiplier = 16807;
        constexpr unsigned first_output = 344;
        recent_[0] = 1;
        for (; count_ < long_lag; ++count_) {
            at(count_) = static_cast<std::uint32_t>(multiplier * at(count_ - 1) % largest);
        }
        for (; count_ < long_lag + short_lag; ++count_) {
            at(count_) = at(count_ - long_lag);
        }
        while (count_ < first_output) {
            next();
        }
    }

    std::uint32_t next() {
        const std::uint32_t sum = at(count_ - long_lag) + at(count_ - short_lag);
        at(count_++) = sum;
        return sum >> 1U;
    }

private:
    static constexpr unsigned long_lag = 31;
    static constexpr unsigned short_lag = 3;

    std::uint32_t& at(std::uint64_t place) { return recent_[place % recent_.size()]; }

    std::array<std::uint32_t, 32> recent_{};
    std::uint64_t count_ = 1;
};

}  // namespace wavelane::amr
