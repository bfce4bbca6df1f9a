// Holds the lanes' C++ models to long double. lane_hardware_test.cpp holds the hardware to them.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <numbers>

#include "rtl/lane_samples.hpp"

namespace wavelane::test {
namespace {

using rtl::LaneKernel;

constexpr long double long_pi = std::numbers::pi_v<long double>;

/// The exact results of a unit. Only the phase has a second.
std::array<long double, 2> exact_results(Unit unit, long double a, long double b) {
    const long double size = std::abs(a);
    switch (unit) {
        case Unit::add:
            return {a + b};
        case Unit::multiply:
            return {a * b};
        case Unit::exp:
            return {std::exp(a)};
        case Unit::erfc:
            return {std::erfc(size)};
        case Unit::scaled_erfc:
            return {size < 16 ? std::exp(size * size) * std::erfc(size) : 0};
        case Unit::inverse_root:
            return {1 / std::sqrt(size)};
        default:
            const long double angle = 2 * long_pi * (a - std::round(a));
            return {std::cos(angle), std::sin(angle)};
    }
}

/// In units of the last place: that of the exact result, or else that of a number just below one.
double error_of(Floats floats, bool relative, long double actual, long double exact) {
    const long double smallest = std::ldexp(1.0L, 1 - floats.bias);
    const long double beyond = std::ldexp(1.0L, floats.bias + 1);
    const long double wanted = std::clamp(exact, -beyond, beyond);
    if (actual == 0 && std::abs(wanted) < smallest) {
        return 0;
    }
    const int exponent = relative ? std::ilogb(std::max(std::abs(wanted), smallest)) + 1 : 0;
    return static_cast<double>(std::ldexp(std::abs(std::clamp(actual, -beyond, beyond) - wanted),
                                          floats.digits - exponent));
}

double largest_error(Unit unit, Floats floats, long count) {
    const bool relative = unit != Unit::erfc && unit != Unit::scaled_erfc && unit != Unit::phase;
    const rtl::CircuitModel& model =
        rtl::circuit_model(unit_names[static_cast<int>(unit)], floats.bits);
    LaneSamples samples;
    double largest = 0;
    for (long sample = 0; sample < count; ++sample) {
        const auto operands = samples.operands(unit, floats);
        const long double a = floats.value(operands[0]);
        const long double b = floats.value(operands[1]);
        const bool too_many_turns =
            unit == Unit::phase && floats.bits < 64 && std::abs(a) >= 0x1p26;
        if (std::isinf(a) || std::isinf(b) || too_many_turns) {
            continue;
        }
        const auto results = evaluate(model, operands);
        const auto exact = exact_results(unit, a, b);
        for (int k = 0; k < 2; ++k) {
            const double error = error_of(floats, relative, floats.value(results[k]), exact[k]);
            largest = std::max(largest, std::isnan(error) ? HUGE_VAL : error);
        }
    }
    return largest;
}

TEST(LaneUnits, StayWithinTheirStatedErrors) {
    // Those of docs/rtl-arithmetic.md, for the units in their order.
    const std::array bounds{0.75, 0.9, 1.5, 1.5, 1.5, 1.5, 1.5};
    const char* asked = std::getenv("WAVELANE_TEST_SAMPLES");
    const long count = asked != nullptr ? std::stol(asked) : 100'000;
    for (std::size_t unit = 0; unit < unit_names.size(); ++unit) {
        for (const int bits : lane_widths) {
            const double error = largest_error(static_cast<Unit>(unit), {bits}, count);
            fmt::print("{}_{}: {:.3f}\n", unit_names[unit], bits, error);
            EXPECT_LE(error, bounds[unit]) << unit_names[unit] << " at " << bits;
        }
    }
}

TEST(LaneUnits, TakeInfinitiesToTheirLimits) {
    for (const int bits : lane_widths) {
        const Floats floats{bits};
        const std::uint64_t infinity = (2 * floats.bias + 1) * floats.one();
        const auto result = [&](const char* unit, std::uint64_t a, double b = 0) {
            return floats.value(evaluate(rtl::circuit_model(unit, bits), {a, floats.word(b)})[0]);
        };
        EXPECT_EQ(result("add", infinity, -1e38), HUGE_VALL);
        EXPECT_EQ(result("multiply", infinity, -1e-30), -HUGE_VALL);
        EXPECT_EQ(result("multiply", infinity + 1, 0), HUGE_VALL);
        EXPECT_EQ(result("exp", infinity), HUGE_VALL);
        EXPECT_EQ(result("exp", infinity | floats.word(-0.0)), 0);
        EXPECT_EQ(result("erfc", infinity), 0);
        EXPECT_EQ(result("inverse_root", infinity), 0);
    }
}

TEST(LaneUnits, RefuseAWidthThatWasNotBuilt) {
    EXPECT_THROW(rtl::LaneModel(LaneKernel::waves, 63), std::invalid_argument);
}

TEST(WideSum, IsNearlyExactAndTheSameInAnyOrder) {
    LaneSamples samples;
    std::mt19937 random(1);
    for (int trial = 0; trial < 20'000; ++trial) {
        std::vector<double> terms = samples.summands();
        const double sum = wide_sum_of(terms);
        std::ranges::shuffle(terms, random);
        ASSERT_EQ(sum, wide_sum_of(terms));

        // From the largest down, so that the pair which cancels does so exactly.
        std::ranges::sort(terms, std::greater(), [](double x) { return std::abs(x); });
        const long double exact = std::accumulate(terms.begin(), terms.end(), 0.0L);
        const long double lost = terms.empty() ? 0 : std::abs(terms[0]) * 0x1p-63L + 0x1p-1022L;
        if (std::abs(exact) < 0x1p1023) {
            ASSERT_LE(std::abs(sum - exact), std::abs(exact) * 0x1p-53L + terms.size() * lost);
        }
    }
}

TEST(WideSum, KeepsWhatADoubleLosesAndShowsAnInfinity) {
    EXPECT_EQ(wide_sum_of({1, 0x1p-64, -1}), 0x1p-64);
    EXPECT_EQ(wide_sum_of({}), 0);
    EXPECT_EQ(wide_sum_of({1e308, 1e308}), HUGE_VAL);
    EXPECT_TRUE(std::isnan(wide_sum_of({1, HUGE_VAL, 1})));
}

/// The textbook's formulas, which share nothing with the kernels' rules.
std::array<long double, 8> exact_terms(LaneKernel kernel, int variant,
                                       const std::vector<double>& given) {
    const std::vector<long double> w(given.begin(), given.end());
    if (kernel == LaneKernel::zero_wave) {
        const long double x = w[0] * (w[4] - w[3]);
        return {w[2] * w[5] * (std::exp(-x * x) / std::sqrt(long_pi) + x * std::erf(x)) / w[0]};
    }
    if (kernel == LaneKernel::short_range) {
        const auto along = [&](int axis) {
            return std::remainder(w[5 + axis] - w[9 + axis], w[axis]);
        };
        const long double r = std::max(std::hypot(along(0), along(1), along(2)), 1e-20L);
        const long double gamma = 1 / std::sqrt(w[8] + w[12]);
        return {r * r < w[4] ? w[13] * (std::erf(gamma * r) - std::erf(w[3] * r)) / r : 0};
    }
    std::array<long double, 8> terms{};
    for (int k = 0; k < 8; ++k) {
        long double product = variant == 0 ? w[4] * w[8] : w[9 + k];
        for (int axis = 0; axis < 3; ++axis) {
            const long double angle = 2 * long_pi * w[1 + axis] * w[5 + axis];
            product *= (k & 4 >> axis) != 0 ? std::sin(angle) : std::cos(angle);
        }
        terms[variant == 0 ? k : 0] += product;
    }
    return terms;
}

TEST(Lanes, GiveTheTermsOfTheEwaldSums) {
    // In last places of a number just below one. Most is from rounding coordinates of up to 12.
    const std::array bounds{3, 8, 100};
    for (const int bits : lane_widths) {
        for (const LaneKernel kernel : lane_kernels) {
            rtl::LaneModel lane(kernel, bits);
            const rtl::LaneLayout layout = rtl::layout_of(kernel);
            LaneSamples samples;
            long double largest = 0;
            for (int trial = 0; trial < 5000; ++trial) {
                const std::vector<double> words = samples.term(kernel, trial % 2);
                lane.add(words.data(), &words[layout.scalars], &words[layout.scalars + layout.row]);
                const rtl::LaneModel::Sums sums = lane.close();
                const auto exact = exact_terms(kernel, trial % 2, words);
                for (int k = 0; k < 8; ++k) {
                    ASSERT_FALSE(std::isnan(sums[k]));
                    largest = std::max(largest, std::abs(sums[k] - exact[k]));
                }
            }
            EXPECT_LE(std::ldexp(largest, Floats{bits}.digits), bounds[static_cast<int>(kernel)])
                << "kernel " << static_cast<int>(kernel) << " at " << bits;
        }
    }
}

}  // namespace
}  // namespace wavelane::test
