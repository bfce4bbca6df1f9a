#pragma once

#include <gmock/gmock.h>

#include <cstring>
#include <random>

#include "device/buffer.hpp"
#include "device/registry.hpp"
#include "rtl/driver/backend.hpp"
#include "rtl/simulation/simulator.hpp"
#include "support/matrices.hpp"

namespace wavelane::test {

using device::Buffer;
using device::Executor;

inline Executor simulate(std::unique_ptr<rtl::Model> model, std::function<bool()> stalls = {},
                         const rtl::BoardFigures& board = rtl::simulated_board) {
    return {rtl::make_backend(
                rtl::make_simulator(std::move(model), rtl::make_model, board, std::move(stalls))),
            "fpga-sim", false, 0};
}

/// Mostly single cycles, and now and then a long wait.
inline std::function<bool()> random_stalls(unsigned seed) {
    return [random = std::minstd_rand(seed), waiting = 0]() mutable {
        waiting = waiting > 0 ? waiting - 1 : random() % 2000 == 0 ? 600 : 0;
        return waiting > 0 || random() % 4 == 0;
    };
}

inline Buffer<double> random_on(Executor& device, Index size, unsigned seed) {
    return {device, random_vector(size, seed)};
}

/// What a test's kernels have left on a device, a vector or a number at a time.
struct Results {
    void take(Executor& device, const Buffer<double>& vector) {
        exact.push_back(device::to_host(device, vector.data(), vector.size()));
    }
    /// For what is summed in another order on the engines.
    void take_rounded(Executor& device, const Buffer<double>& vector) {
        rounded.push_back(device::to_host(device, vector.data(), vector.size()));
    }
    void take_rounded(double number) { rounded.push_back({number}); }

    std::vector<Vector> exact;
    std::vector<Vector> rounded;
};

inline void expect_same_bits(const std::vector<Vector>& actual,
                             const std::vector<Vector>& expected) {
    ASSERT_EQ(actual.size(), expected.size());
    for (std::size_t k = 0; k < actual.size(); ++k) {
        EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(actual[k])),
                                       std::as_bytes(std::span(expected[k]))))
            << "result " << k;
    }
}

/// One design, with the real operators and with their stand-ins.
struct Builds {
    std::unique_ptr<rtl::Model> (*exact)() = rtl::make_small_exact_model;
    std::unique_ptr<rtl::Model> (*quick)() = rtl::make_small_quick_model;
};

/// Runs the kernels on one thread's portable bodies, and on a small design: with the real
/// operators and with the host's arithmetic under the same random stalls, and without stalls.
inline void expect_like_reference(const std::function<void(Executor&, Results&)>& kernels,
                                  Builds builds = {}) {
    const auto results_on = [&](Executor& device) {
        Results results;
        kernels(device, results);
        return results;
    };
    static unsigned seed = 0;
    Executor exact = simulate(builds.exact(), random_stalls(++seed));
    Executor quick = simulate(builds.quick(), random_stalls(seed));
    Executor unstalled = simulate(builds.quick());
    const Results reference =
        results_on(*device::start("cpu", {.threads = 1, .portable_kernels = true}, 0, 1));
    const Results found = results_on(exact);

    expect_same_bits(found.exact, reference.exact);
    for (std::size_t k = 0; k < found.rounded.size(); ++k) {
        EXPECT_LE(deviation(found.rounded[k], reference.rounded[k]), 1e-12) << "result " << k;
    }
    for (Executor* other : {&quick, &unstalled}) {
        const Results again = results_on(*other);
        expect_same_bits(again.exact, found.exact);
        expect_same_bits(again.rounded, found.rounded);
    }
    const Simulation simulation = exact.simulation().value_or(Simulation{});
    EXPECT_EQ(quick.simulation().value_or(Simulation{}).cycles, simulation.cycles);
    EXPECT_THAT(simulation.host_kernels, testing::IsEmpty());
}

}  // namespace wavelane::test
