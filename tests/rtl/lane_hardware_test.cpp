// The synthesisable lanes and units give the bits of their C++ models, in the stated cycles.

#include <V_lane_bench.h>
#include <V_unit_bench.h>
#include <gtest/gtest.h>

#include <deque>

#include "rtl/lane_samples.hpp"

namespace wavelane::test {
namespace {

/// Compares what leaves a pipeline with what was due, so many enabled cycles after it entered.
class DueResults {
public:
    void expect(long cycle, std::uint64_t word) { due_.emplace_back(cycle, word); }
    [[nodiscard]] bool is_due(long cycle) const { return !due_.empty() && due_[0].first == cycle; }
    std::uint64_t take() {
        const std::uint64_t word = due_[0].second;
        due_.pop_front();
        return word;
    }

private:
    std::deque<std::pair<long, std::uint64_t>> due_;
};

template <class Bench>
class OnBench : public testing::Test {
protected:
    void SetUp() override {
        context.randReset(2);
        context.randSeed(1);
        bench = std::make_unique<Bench>(&context);
        clear();
    }
    void TearDown() override { bench->final(); }

    void tick() {
        bench->clock = 0;
        bench->eval();
        bench->clock = 1;
        bench->eval();
    }
    void clear() {
        bench->clear = 1;
        bench->enable = samples.one_in(2) ? 1 : 0;
        tick();
        bench->clear = 0;
    }
    /// One enabled cycle, at times after a stalled one.
    void step() {
        if (samples.one_in(16)) {
            bench->enable = 0;
            tick();
        }
        bench->enable = 1;
        tick();
        ++cycle;
    }

    VerilatedContext context;
    std::unique_ptr<Bench> bench;
    LaneSamples samples;
    long cycle = 0;
};

using UnitHardware = OnBench<V_unit_bench>;

class LaneHardware : public OnBench<V_lane_bench> {
protected:
    void feed_lanes(int variant) {
        for (int kernel = 0; kernel < 3; ++kernel) {
            const std::vector<double> words = samples.term(lane_kernels[kernel], variant);
            std::ranges::transform(words, &bench->words[kernel][0],
                                   [](double x) { return std::bit_cast<std::uint64_t>(x); });
        }
    }
    void check_lane(int width, int kernel, bool is_due, bool has_sums) {
        ASSERT_EQ(bench->done[width][kernel], is_due) << width << ", " << kernel;
        ASSERT_EQ(bench->quick_done[width][kernel], is_due) << width << ", " << kernel;
        for (int k = 0; has_sums && k < 8; ++k) {
            ASSERT_EQ(bench->sums[width][kernel][k], bench->quick_sums[width][kernel][k])
                << width << ", " << kernel;
        }
    }
};

TEST_F(UnitHardware, UnitsGiveTheBitsOfTheirModels) {
    std::array<std::array<DueResults, 8>, 3> due;
    const auto feed = [&](int width, int unit) {
        const rtl::CircuitModel& model = rtl::circuit_model(unit_names[unit], lane_widths[width]);
        const auto operands = samples.operands(static_cast<Unit>(unit), {lane_widths[width]});
        bench->a[width][unit] = operands[0];
        if (unit < 2) {
            bench->b[width][unit] = operands[1];
        }
        const auto results = evaluate(model, operands);
        for (int k = 0; k < (static_cast<Unit>(unit) == Unit::phase ? 2 : 1); ++k) {
            due[width][unit + k].expect(cycle + model.latency, results[k]);
        }
    };
    long compared = 0;
    while (cycle < 20'000) {
        for (int k = 0; k < 3 * 7; ++k) {
            feed(k / 7, k % 7);
        }
        step();
        for (int k = 0; k < 3 * 8; ++k) {
            if (DueResults& own = due[k / 8][k % 8]; own.is_due(cycle)) {
                ASSERT_EQ(bench->results[k / 8][k % 8] & Floats{lane_widths[k / 8]}.mask(),
                          own.take())
                    << k;
                ++compared;
            }
        }
    }
    EXPECT_GT(compared, 3 * 8 * 19'900);
}

TEST_F(UnitHardware, TheAccumulatorGivesTheBitsOfItsModel) {
    DueResults due;
    const auto offer = [&](bool valid, bool last, double term) {
        bench->valid = valid ? 1 : 0;
        bench->last = last ? 1 : 0;
        bench->term = std::bit_cast<std::uint64_t>(term);
        step();
        ASSERT_EQ(bench->sum_done, due.is_due(cycle));
        if (due.is_due(cycle)) {
            ASSERT_EQ(bench->sum, due.take());
        }
    };
    while (cycle < 20'000 && !HasFailure()) {
        std::vector<double> terms = samples.summands();
        terms.push_back(samples.one_in(50) ? -HUGE_VAL : 0);
        for (const double& term : terms) {
            if (samples.one_in(10)) {
                offer(false, false, HUGE_VAL);
            }
            if (&term == &terms.back()) {
                due.expect(cycle + rtl::sum_latency,
                           std::bit_cast<std::uint64_t>(wide_sum_of(terms)));
            }
            offer(true, &term == &terms.back(), term);
        }
    }
}

TEST_F(LaneHardware, LanesAndTheirStandInsAgreeInBitsAndCycles) {
    // Each round is cleared while terms are on their way, and the next has other scalars.
    for (int round = 0; round < 4; ++round) {
        std::vector<bool> lasts;
        while (lasts.size() < 400 && !HasFailure()) {
            feed_lanes(round % 2);
            bench->valid = samples.one_in(8) ? 0 : 1;
            bench->last = lasts.empty() || samples.one_in(round < 2 ? 2 : 20) ? 1 : 0;
            lasts.push_back(bench->last != 0);
            step();
            for (int k = 0; k < 3 * 3; ++k) {
                const int entered = static_cast<int>(lasts.size()) -
                                    rtl::lane_latency(lane_kernels[k % 3], lane_widths[k / 3]);
                check_lane(k / 3, k % 3, entered >= 0 && lasts[entered], entered >= 0);
            }
        }
        clear();
    }
}

}  // namespace
}  // namespace wavelane::test
