#pragma once

#include <algorithm>
#include <array>
#include <bit>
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

    /// Leaves out some numbers. A long way takes logarithmic time: r[i + n] combines the last 31
    /// terms as x^n does the powers of x, modulo x^31 - x^28 - 1 (Fiduccia, 1985).
    void skip(std::uint64_t numbers) {
        constexpr std::uint64_t short_way = 1U << 15U;
        if (numbers < short_way) {
            for (; numbers > 0; --numbers) {
                next();
            }
            return;
        }
        constexpr Polynomial x{0, 1};
        Polynomial power{1};
        for (auto bit = std::bit_floor(numbers); bit != 0; bit >>= 1U) {
            power = times(power, power);
            power = (numbers & bit) != 0 ? times(x, power) : power;
        }
        Polynomial terms{};
        for (std::uint32_t& term : terms) {
            for (unsigned k = 0; k < long_lag; ++k) {
                term += power[k] * at(count_ - long_lag + k);
            }
            power = times(x, power);
        }
        for (const std::uint32_t term : terms) {
            at(count_++) = term;
        }
    }

private:
    static constexpr unsigned long_lag = 31;
    static constexpr unsigned short_lag = 3;
    using Polynomial = std::array<std::uint32_t, long_lag>;

    static Polynomial times(const Polynomial& a, const Polynomial& b) {
        std::array<std::uint32_t, 2 * long_lag - 1> product{};
        for (unsigned i = 0; i < long_lag; ++i) {
            for (unsigned j = 0; j < long_lag; ++j) {
                product[i + j] += a[i] * b[j];
            }
        }
        for (std::size_t k = product.size() - 1; k >= long_lag; --k) {
            product[k - short_lag] += product[k];
            product[k - long_lag] += product[k];
        }
        Polynomial remainder{};
        std::copy_n(product.begin(), long_lag, remainder.begin());
        return remainder;
    }

    std::uint32_t& at(std::uint64_t place) { return recent_[place % recent_.size()]; }

    std::array<std::uint32_t, 32> recent_{};
    std::uint64_t count_ = 1;
};

}  // namespace wavelane::amr
