#include "precond/gauss_seidel.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <random>
#include <set>

#include "support/devices.hpp"

namespace wavelane::test {
namespace {

using device::Buffer;

/// A dominant diagonal in a pattern that is not symmetric. Row 3 is full, every 11th row stores a
/// zero diagonal, and every 13th is empty.
CsrMatrix irregular_matrix(Index rows) {
    std::mt19937 random(rows);
    std::uniform_real_distribution<double> entry(-1, 1);
    CsrMatrix matrix{.column_count = rows};
    for (Index i = 0; i < rows; ++i) {
        std::set<Index> columns{i};
        for (Index k = 0; k < (i == 3 ? rows : i % 5); ++k) {
            columns.insert(i == 3 ? k : static_cast<Index>(random() % rows));
        }
        if (i % 13 == 12) {
            columns.clear();
        }
        const double diagonal = i % 11 == 10 ? 0 : static_cast<double>(columns.size());
        for (const Index j : columns) {
            matrix.columns.push_back(j);
            matrix.values.push_back(j == i ? diagonal : entry(random));
        }
        matrix.row_offsets.push_back(matrix.nonzeros());
    }
    return matrix;
}

void relax_row(const CsrMatrix& matrix, double scale, Index i, double b, std::vector<double>& x) {
    double residual = b;
    double diagonal = 0;
    for (Offset k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
        residual -= scale * matrix.values[k] * x[matrix.columns[k]];
        diagonal = matrix.columns[k] == i ? scale * matrix.values[k] : diagonal;
    }
    x[i] += diagonal != 0 ? residual / diagonal : 0;
}

class GaussSeidelTest : public OnEveryDevice {
protected:
    template <class T>
    static std::vector<T> swept(const CsrMatrix& matrix, double scale, const std::vector<T>& b,
                                const std::vector<T>& start) {
        precond::GaussSeidel<T> smoother(context(), matrix.view(), scale);
        const Buffer<T> device_b(executor(), b);
        const Buffer<T> x(executor(), start);
        executor().record([&] { smoother.sweep(device_b.data(), x.data()); })();
        return device::to_host(executor(), x.data(), x.size());
    }

    template <class T>
    static void expect_serial_result(Index rows) {
        const CsrMatrix matrix = irregular_matrix(rows);
        const double scale = 0.75;
        std::vector<T> b(rows);
        std::vector<T> start(rows);
        for (Index i = 0; i < rows; ++i) {
            b[i] = static_cast<T>(std::sin(i + 1.0));
            start[i] = static_cast<T>(std::cos(3.0 * i));
        }
        std::vector<double> expected(start.begin(), start.end());
        for (Index step = 0; step < 2 * rows; ++step) {
            const Index i = step < rows ? step : 2 * rows - 1 - step;
            relax_row(matrix, scale, i, b[i], expected);
        }

        const std::vector<T> x = swept(matrix, scale, b, start);

        const double tolerance = 100 * std::numeric_limits<T>::epsilon();
        EXPECT_THAT(std::vector<double>(x.begin(), x.end()),
                    testing::Pointwise(testing::DoubleNear(tolerance), expected))
            << rows << " rows";
    }
};

TEST_P(GaussSeidelTest, MatchesASweepWorkedByHand) {
    const CsrMatrix matrix{2, {0, 2, 4}, {0, 1, 0, 1}, {2, -1, -1, 4}};

    // Forward gives (2, 2), and backward then changes only the first unknown.
    EXPECT_THAT(swept<double>(matrix, 1, {3, 6}, {7, 1}), testing::ElementsAre(2.5, 2));
}

TEST_P(GaussSeidelTest, MatchesTheSerialSweepInBothPrecisions) {
    for (const Index rows : {0, 1, 7, 131, 5003}) {
        expect_serial_result<double>(rows);
        expect_serial_result<float>(rows);
    }
}

// A CPU takes the natural order, so without this only a GPU would notice a wrong schedule.
TEST_P(GaussSeidelTest, FrontsKeepTheOrderOfEveryCoupledPair) {
    const CsrMatrix matrix = irregular_matrix(131);
    const auto schedule = precond::FrontSchedule::of_rows(executor(), matrix.view());
    const kernels::Fronts fronts = schedule.forward();
    const auto items = device::to_host(executor(), fronts.items, matrix.rows());
    const auto starts = device::to_host(executor(), fronts.starts, fronts.count + 1);

    std::vector<Index> front_of(matrix.rows(), -1);
    for (Index front = 0; front < fronts.count; ++front) {
        for (Index k = starts[front]; k < starts[front + 1]; ++k) {
            front_of[items[k]] = front;
        }
    }

    EXPECT_THAT(front_of, testing::Each(testing::Ge(0)));
    EXPECT_LT(fronts.count, matrix.rows() / 4);
    for (Index i = 0; i < matrix.rows(); ++i) {
        for (Offset k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
            const Index j = matrix.columns[k];
            EXPECT_EQ(front_of[i] <=> front_of[j], i <=> j) << "rows " << i << " and " << j;
        }
    }
}

WAVELANE_TEST_ON_EVERY_DEVICE(GaussSeidelTest);

}  // namespace
}  // namespace wavelane::test
