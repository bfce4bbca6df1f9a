// What timing adds to a kernel of 1 ms. The ways of timing take turns, so that all meet the same
// load.

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <exception>
#include <vector>

#include "results/results.hpp"
#include "support/stopwatch.hpp"
#include "wavelane/ceilings.hpp"

namespace {

using namespace wavelane;

class Kernel {
public:
    Kernel(const std::string& id, bool profile, Index size)
        : device_(Device::open(id, {.profile = profile})),
          x_(device_, std::vector(size, 1.1)),
          y_(device_, size) {}

    /// The seconds of one launch, with a wait and a look at the clock after each batch of them.
    double seconds(int steps, int batches, int launches) {
        tools::Stopwatch stopwatch;
        double total = 0;
        for (int batch = 0; batch < batches; ++batch) {
            for (int launch = 0; launch < launches; ++launch) {
                ceilings::multiply_add(x_, steps, 0.9997, 0.01, y_);
            }
            device_.wait();
            total += stopwatch.lap();
        }
        return total / batches / launches;
    }

private:
    Device device_;
    DeviceVector x_;
    DeviceVector y_;
};

void compare(const std::string& id) {
    const Index size = id.ends_with("cpu") ? 1 << 14 : 1 << 20;
    Kernel plain(id, false, size);
    Kernel profiled(id, true, size);
    int steps = 64;
    for (int round = 0; round < 8; ++round) {
        profiled.seconds(steps, 1, 200);
        steps = static_cast<int>(std::lround(steps * 1e-3 / plain.seconds(steps, 1, 200)));
    }

    constexpr int launches = 40;
    constexpr int rounds = 61;
    std::vector<double> untimed;
    std::array<std::vector<double>, 3> ratios;
    for (int round = 0; round < rounds; ++round) {
        untimed.push_back(plain.seconds(steps, 1, launches));
        ratios[0].push_back(plain.seconds(steps, 4, launches / 4) / untimed.back());
        ratios[1].push_back(plain.seconds(steps, launches, 1) / untimed.back());
        ratios[2].push_back(profiled.seconds(steps, 1, launches) / untimed.back());
    }
    fmt::print("{}: the kernel takes {:.3f} ms in a stream. Medians of {} rounds:\n", id,
               1e3 * results::summarise(untimed).median, rounds);
    const std::array ways{"batches of 10 ms", "a wait and a clock for each launch", "--profile"};
    for (std::size_t way = 0; way < ways.size(); ++way) {
        fmt::print("{:+6.2f} %  {}\n", 100 * (results::summarise(ratios[way]).median - 1),
                   ways[way]);
    }
}

}  // namespace

int main(int argc, char** argv) {
    try {
        compare(argc > 1 ? argv[1] : "cpu");
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
