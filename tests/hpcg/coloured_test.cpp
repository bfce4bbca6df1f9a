#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "hpcg/checks.hpp"
#include "hpcg/coloured_system.hpp"
#include "hpcg/serial_level.hpp"
#include "support/devices.hpp"

namespace wavelane::test {
namespace {

using device::Buffer;
using testing::DoubleNear;
using testing::Pointwise;
using Vector = std::vector<double>;

/// Moves every entry one place on, which is not a symmetric map.
class Shifted final : public sparse::Operator {
public:
    Shifted(device::Executor& device, Index rows)
        : device_(device), y_(Buffer<double>::zeros(device, rows)) {}

    kernels::AnyVector apply(const double* x, double* /*dot*/) override {
        device_.copy(y_.data() + 1, x, y_.size() - 1);
        return y_.data();
    }

private:
    device::Executor& device_;
    Buffer<double> y_;
};

class ColouredSystem : public OnEveryDevice {
protected:
    // The coarsest level is 3 x 2 x 2, so its colours differ in size.
    static constexpr HpcgGrid grid{24, 16, 16};
    static constexpr Index rows = 24 * 16 * 16;

    static hpcg::ColouredCycle make_cycle() {
        return {context(), hpcg::generate_problem(executor().builder(), grid)};
    }
    static Vector irregular_vector() {
        Vector v(rows);
        for (Index i = 0; i < rows; ++i) {
            v[i] = std::sin(0.001 * i * i) + 0.5;
        }
        return v;
    }
    static void expect_map(sparse::Operator& map, const Vector& x, const Vector& expected) {
        const SerialLevel serial(grid);
        const Buffer<double> device_x(executor(), serial.in_colour_order(x));
        const Buffer<double> y(executor(), rows);
        const Buffer<double> dot(executor(), 1);

        // The second call must not see anything of the first.
        map.apply(device_x.data(), dot.data());
        executor().launch(
            rows, kernels::Convert<double>{map.apply(device_x.data(), dot.data()), y.data()});

        EXPECT_THAT(device::to_host(executor(), y.data(), rows),
                    Pointwise(DoubleNear(1e-12), serial.in_colour_order(expected)));
        const double expected_dot = std::inner_product(x.begin(), x.end(), expected.begin(), 0.0);
        EXPECT_NEAR(executor().read(dot.data()) / expected_dot, 1, 1e-12);
    }
};

TEST_P(ColouredSystem, MatrixAndCycleMatchTheSerialOnes) {
    hpcg::ColouredCycle cycle = make_cycle();
    hpcg::ColouredMatrix matrix(executor(), cycle.finest());
    const SerialLevel serial(grid);
    const Vector x = irregular_vector();
    Vector product(rows);
    for (Index i = 0; i < rows; ++i) {
        product[i] = serial.row_product(i, x);
    }

    expect_map(matrix, x, product);
    expect_map(cycle, x, serial.cycle(x, 4));
}

TEST_P(ColouredSystem, SpectralCheckCatchesACycleThatIgnoresTheStoredDiagonal) {
    const hpcg::ColouredCycle checked = make_cycle();
    hpcg::ColouredMatrix matrix(executor(), checked.finest());
    hpcg::ColouredCycle unaware = make_cycle();

    const auto checks = hpcg::check_spectrum(context(), checked.finest(), matrix, unaware);

    EXPECT_TRUE(checks[0].passed());
    EXPECT_FALSE(checks[1].passed());
    EXPECT_THAT(device::to_host(executor(), checked.finest().diagonal(), rows), testing::Each(26));
}

TEST_P(ColouredSystem, SymmetryCheckCatchesAShift) {
    Shifted shift(executor(), rows);

    EXPECT_GT(hpcg::departure_from_symmetry(context(), rows, shift), 1);
}

WAVELANE_TEST_ON_EVERY_DEVICE(ColouredSystem);

TEST(HpcgVariance, IsTheMeanSquaredDeviation) {
    hpcg::Variance variance;
    for (const double value : {1.0, 2.0, 6.0}) {
        variance.add(value);
    }

    EXPECT_DOUBLE_EQ(variance.value(), 14.0 / 3);
}

}  // namespace
}  // namespace wavelane::test
