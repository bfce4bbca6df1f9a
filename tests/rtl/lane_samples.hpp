#pragma once

// Seeded operands for the electrode lanes and their units.

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include "rtl/simulation/lane_model.hpp"

namespace wavelane::test {

inline constexpr std::array lane_widths{64, 40, 32};
inline constexpr std::array lane_kernels{rtl::LaneKernel::zero_wave, rtl::LaneKernel::short_range,
                                         rtl::LaneKernel::waves};

enum class Unit : std::uint8_t { add, multiply, exp, erfc, scaled_erfc, inverse_root, phase };
inline constexpr std::array unit_names{"add",         "multiply",     "exp",  "erfc",
                                       "scaled_erfc", "inverse_root", "phase"};

/// A float of so many bits, in the low end of a word.
struct Floats {
    int bits;
    int digits = bits == 64 ? 53 : bits - 8;
    int bias = bits == 64 ? 1023 : 127;

    [[nodiscard]] std::uint64_t mask() const { return ~std::uint64_t{0} >> (64 - bits); }
    [[nodiscard]] std::uint64_t one() const { return std::uint64_t{1} << (digits - 1); }
    [[nodiscard]] long double value(std::uint64_t word) const {
        const int exponent = static_cast<int>(word / one()) & (2 * bias + 1);
        const long double size = exponent > 2 * bias
                                     ? HUGE_VALL
                                     : std::ldexp(static_cast<long double>(one() + word % one()),
                                                  exponent - bias - digits + 1);
        return (exponent == 0 ? 0 : size) * (word >> (bits - 1) != 0 ? -1 : 1);
    }
    /// It cuts off the digits that do not fit. The number must be zero or within the range.
    [[nodiscard]] std::uint64_t word(double x) const {
        const auto whole = std::bit_cast<std::uint64_t>(x);
        const std::uint64_t size = (whole << 1U >> (54 - digits)) - (1023 - bias) * one();
        return (x == 0 ? 0 : size) | whole >> 63U << (bits - 1);
    }
};

/// A unit's results for one pair of operands.
inline std::array<std::uint64_t, 2> evaluate(const rtl::CircuitModel& unit,
                                             std::array<std::uint64_t, 2> operands) {
    const std::array<rtl::Batch, 2> inputs{{{operands[0]}, {operands[1]}}};
    std::array<rtl::Batch, 2> outputs{};
    unit.evaluate(inputs.data(), outputs.data(), 1);
    return {outputs[0][0], outputs[1][0]};
}

/// It adds them one by one, so that the top bin rises as it does in the hardware.
inline double wide_sum_of(const std::vector<double>& terms) {
    rtl::WideSum sum;
    for (const double term : terms) {
        sum.add(std::array{std::bit_cast<std::uint64_t>(term)});
    }
    return sum.result();
}

class LaneSamples {
public:
    double between(double least, double most) {
        return least + (most - least) * std::ldexp(static_cast<double>(random_() >> 11U), -53);
    }
    bool one_in(unsigned count) { return random_() % count == 0; }

    /// Half are spread over the unit's useful range. The others have any exponent, or digits that
    /// end in a long run, as at a table's borders. The second often nearly cancels the first.
    std::array<std::uint64_t, 2> operands(Unit unit, Floats floats) {
        const std::array reaches{4.0, 4.0, 0.72 * floats.bias, 8.5, 17.0, 4.0, 2.0};
        const double reach = reaches[static_cast<int>(unit)];
        const auto any = [&] {
            const double scale = one_in(4) ? std::exp2(between(-floats.digits - 8, 8)) : 1;
            const std::uint64_t word =
                one_in(8) ? random_() : floats.word(between(-reach, reach) * scale);
            const std::uint64_t run = (std::uint64_t{1} << random_() % floats.digits) - 1;
            return one_in(8) ? word | run : word & ~(one_in(8) ? run : 0);
        };
        const std::uint64_t first = one_in(200) ? 0 : any();
        const std::uint64_t opposite = first ^ std::uint64_t{1} << (floats.bits - 1);
        const std::uint64_t second =
            one_in(4) ? opposite + (random_() >> 8U >> random_() % 64) : any();
        return {first & floats.mask(), second & floats.mask()};
    }

    /// Terms of sizes that lie in one to five of the accumulator's bins, anywhere in the range.
    std::vector<double> summands() {
        const double top = one_in(4) ? between(-1030, 1023.9) : between(-70, 70);
        const double spread = between(0, 130);
        std::vector<double> terms(random_() % 12);
        for (double& term : terms) {
            term = std::exp2(top - between(0, spread)) * (one_in(2) ? 1 : -1);
        }
        if (!terms.empty() && one_in(2)) {
            terms.push_back(
                -*std::ranges::max_element(terms, {}, [](double x) { return std::abs(x); }));
        }
        return terms;
    }

    /// The words of a term, as rtl/driver/lane_layout.hpp orders them. The variants are a slab and
    /// a periodic cell, or the two halves of the waves.
    std::vector<double> term(rtl::LaneKernel kernel, int variant) {
        const auto place = [&] { return between(0, 12); };
        const auto charge = [&] { return between(-1, 1); };
        if (kernel == rtl::LaneKernel::zero_wave) {
            const double alpha = variant == 0 ? 0.3 : 2.1;
            return {alpha, 1 / alpha, -0.04, place(), place(), charge()};
        }
        if (kernel == rtl::LaneKernel::short_range) {
            std::vector<double> words{12,
                                      12,
                                      variant == 0 ? 1e100 : 12,
                                      0.4,
                                      34,
                                      place(),
                                      place(),
                                      place(),
                                      between(0.5, 1.5),
                                      place(),
                                      place(),
                                      place(),
                                      one_in(2) ? 0 : 1.1,
                                      charge()};
            if (one_in(20)) {
                std::copy_n(&words[5], 3, &words[9]);
            }
            return words;
        }
        std::vector<double> words{std::bit_cast<double>(static_cast<std::uint64_t>(variant))};
        for (int side = 0; side < 2; ++side) {
            for (int axis = 0; axis < 3; ++axis) {
                words.push_back(side == variant ? static_cast<double>(random_() % 4) / 12
                                                : place());
            }
            words.push_back(charge());
        }
        std::generate_n(std::back_inserter(words), 8, charge);
        return words;
    }

private:
    std::mt19937_64 random_{2027};
};

}  // namespace wavelane::test
