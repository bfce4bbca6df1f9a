#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "io/file_fixture.hpp"

namespace wavelane::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

double entry(const CsrMatrix& matrix, Index row, Index column) {
    for (Offset k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
        if (matrix.columns[k] == column) {
            return matrix.values[k];
        }
    }
    return 0;
}

double row_times(const CsrMatrix& matrix, Index row, const std::function<double(Index)>& x) {
    double sum = 0;
    for (Offset k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
        sum += matrix.values[k] * x(matrix.columns[k]);
    }
    return sum;
}

TEST(Generators, TwoDimensionalStencilsMatchHandWrittenMatrices) {
    EXPECT_EQ(dense(load_problem("laplace2d:2").matrix),
              (Dense{{4, -1, -1, 0}, {-1, 4, 0, -1}, {-1, 0, 4, -1}, {0, -1, -1, 4}}));
    EXPECT_THAT(dense(load_problem("aniso2d:2").matrix)[0],
                Pointwise(DoubleNear(1e-15), {2.002, -1.0, -0.001, 0.0}));
}

TEST(Generators, ThreeDimensionalStencilsFollowTheDistanceBetweenPoints) {
    constexpr int n = 4;
    const Dense laplace = dense(load_problem("laplace3d:4").matrix);
    const Dense brick = dense(load_problem("brick3d:4").matrix);
    for (int i = 0; i < n * n * n; ++i) {
        for (int j = 0; j < n * n * n; ++j) {
            const int dx = std::abs(i % n - j % n);
            const int dy = std::abs(i / n % n - j / n % n);
            const int dz = std::abs(i / n / n - j / n / n);
            EXPECT_EQ(laplace[i][j], i == j ? 6 : (dx + dy + dz == 1 ? -1 : 0));
            EXPECT_EQ(brick[i][j], i == j ? 26 : (std::max({dx, dy, dz}) == 1 ? -1 : 0));
        }
    }
}

TEST(Generators, VarcoefAveragesItsCoefficients) {
    const auto c = [](int i) { return 1 + 9 * std::fmod(0.6180339887498949 * i, 1.0); };
    const CsrMatrix matrix = load_problem("varcoef3d:3").matrix;
    EXPECT_NEAR(entry(matrix, 13, 22), -(c(13) + c(22)) / 2, 1e-14);
    EXPECT_NEAR(entry(matrix, 2, 2), 3 * c(2) + (3 * c(2) + c(1) + c(5) + c(11)) / 2, 1e-13);
}

TEST(Generators, CheckerJumpsEveryTenCells) {
    const CsrMatrix matrix = load_problem("checker3d:12").matrix;
    const double across = 2e6 / (1e6 + 1);
    EXPECT_DOUBLE_EQ(entry(matrix, 8, 9), -1);
    EXPECT_DOUBLE_EQ(entry(matrix, 9, 10), -across);
    EXPECT_DOUBLE_EQ(entry(matrix, 10, 11), -1e6);
    EXPECT_DOUBLE_EQ(entry(matrix, 10, 10), 5e6 + across);
    EXPECT_DOUBLE_EQ(entry(matrix, 10 * 12 + 10, 10 * 12 + 11), -1);
}

/// The strains, in Voigt's order, of each of a unit cube's 24 displacements at one Gauss point.
Dense strains_at(int gauss_point) {
    Dense strains(24, std::vector<double>(6));
    for (int corner = 0; corner < 8; ++corner) {
        std::array<double, 3> gradient{1, 1, 1};
        for (int axis = 0; axis < 3; ++axis) {
            const double x = 0.5 + ((gauss_point >> axis & 1) - 0.5) / std::sqrt(3.0);
            const double slope = 2 * (corner >> axis & 1) - 1;
            for (int derivative = 0; derivative < 3; ++derivative) {
                gradient[derivative] *= derivative == axis ? slope : 0.5 + slope * (x - 0.5);
            }
        }
        const auto [x, y, z] = gradient;
        strains[3 * corner] = {x, 0, 0, 0, z, y};
        strains[3 * corner + 1] = {0, y, 0, z, 0, x};
        strains[3 * corner + 2] = {0, 0, z, y, x, 0};
    }
    return strains;
}

double strain_energy(const std::vector<double>& a, const std::vector<double>& b) {
    constexpr double nu = 0.3;
    double sum = 0;
    for (int i = 0; i < 3; ++i) {
        sum += a[3 + i] * b[3 + i] * (0.5 - nu);
        for (int j = 0; j < 3; ++j) {
            sum += a[i] * b[j] * (i == j ? 1 - nu : nu);
        }
    }
    return sum / ((1 + nu) * (1 - 2 * nu));
}

TEST(Generators, ElasticityMatchesAssemblyByQuadrature) {
    constexpr int n = 2;
    constexpr int rows = 3 * n * (n + 1) * (n + 1);
    Dense expected(rows, std::vector<double>(rows));
    for (int cube = 0; cube < n * n * n; ++cube) {
        std::array<int, 24> row_of{};  // Negative where clamped.
        for (int k = 0; k < 24; ++k) {
            const int x = cube % n + k / 3 % 2;
            const int y = cube / n % n + k / 6 % 2;
            const int z = cube / n / n + k / 12;
            row_of[k] = 3 * (x + (n + 1) * (y + (n + 1) * (z - 1))) + k % 3;
        }
        for (int point = 0; point < 8; ++point) {
            const Dense strains = strains_at(point);
            for (int pair = 0; pair < 24 * 24; ++pair) {
                const int a = pair / 24;
                const int b = pair % 24;
                if (row_of[a] >= 0 && row_of[b] >= 0) {
                    expected[row_of[a]][row_of[b]] += strain_energy(strains[a], strains[b]) / 8;
                }
            }
        }
    }
    const Dense actual = dense(load_problem("elasticity3d:2").matrix);
    ASSERT_EQ(actual.size(), rows);
    for (int i = 0; i < rows; ++i) {
        EXPECT_THAT(actual[i], Pointwise(DoubleNear(1e-14), expected[i]));
    }
}

TEST(Generators, RigidBodyModesStrainNothingAwayFromTheClamp) {
    const Problem problem = load_problem("elasticity3d:3");
    const Vectors& modes = problem.near_nullspace;
    EXPECT_EQ(problem.block_size, 3);
    ASSERT_EQ(modes.count, 6);
    ASSERT_EQ(modes.rows, problem.matrix.rows());
    for (Index k = 0; k < 6; ++k) {
        for (Index row = modes.rows / 3; row < modes.rows; ++row) {
            EXPECT_NEAR(row_times(problem.matrix, row, [&](Index j) { return modes.column(k)[j]; }),
                        0, 1e-13);
        }
    }
    // The sixth node stands at (1, 1, 1).
    const Dense motions{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, -1, 1}, {1, 0, -1}, {-1, 1, 0}};
    for (Index k = 0; k < 6; ++k) {
        EXPECT_TRUE(std::ranges::equal(modes.column(k).subspan(15, 3), motions[k])) << k;
    }
}

TEST(Generators, GroundwaterConservesWater) {
    constexpr int n = 10;
    const Problem problem = load_problem("groundwater:10");
    ASSERT_EQ(problem.rhs.values.size(), n * n * n);
    std::vector<double> well_rates;
    for (Index row = 0; row < n * n * n; ++row) {
        const double to_boundary = row_times(problem.matrix, row, [](Index /*j*/) { return 1.0; });
        const double head = row % n == 0 ? 20 : (row % n == n - 1 ? 10 : 0);
        EXPECT_EQ(to_boundary > 1e-8, head > 0) << row;
        const double source = problem.rhs.values[row] - to_boundary * head;
        if (std::abs(source) > 1e-6) {
            well_rates.push_back(source);
        }
    }
    EXPECT_THAT(well_rates, testing::UnorderedElementsAre(-4000, -6000, -1500, 500));
}

TEST(Generators, GroundwaterConductivityIsLogNormalAboutItsLayers) {
    constexpr int n = 40;
    constexpr std::array layers{10.0, 0.01, 50.0, 0.1, 3.0};
    const Problem problem = load_problem("groundwater:40");
    double sum = 0;
    double squares = 0;
    for (int cell = 0; cell < n * n; ++cell) {
        // On the west side, b is the head of 20 times the conductance 2 K h.
        const double conductivity = problem.rhs.values[cell * n] / (20 * 2 * 500.0 / n);
        const double deviation = std::log(conductivity / layers[cell / n * layers.size() / n]);
        sum += deviation;
        squares += deviation * deviation;
    }
    EXPECT_NEAR(sum / (n * n), 0, 0.2);
    EXPECT_NEAR(squares / (n * n), 1, 0.3);
    EXPECT_EQ(load_problem("groundwater:40").matrix.values, problem.matrix.values);
}

TEST(Generators, AllAreExactlySymmetricAndExactlyAllocated) {
    for (const std::string name : {"laplace2d", "laplace3d", "brick3d", "varcoef3d", "aniso2d",
                                   "checker3d", "elasticity3d", "groundwater", "fem2d", "fem3d"}) {
        for (const char* size : {":1", ":3"}) {
            const CsrMatrix matrix = load_problem(name + size).matrix;
            EXPECT_EQ(matrix.row_offsets.back(), matrix.nonzeros()) << name;
            EXPECT_EQ(matrix.values.capacity(), matrix.values.size()) << name;
            const Dense full = dense(matrix);
            for (std::size_t k = 0; k < full.size() * full.size(); ++k) {
                const std::size_t i = k / full.size();
                const std::size_t j = k % full.size();
                ASSERT_EQ(full[i][j], full[j][i]) << name;
            }
        }
    }
}

TEST(Generators, RefuseBadNamesAndSizes) {
    EXPECT_THAT(refusal([] { load_problem("poisson:10"); }), HasSubstr("laplace2d:N, laplace3d:N"));
    for (const std::string size : {"", ":", ":0", ":-3", ":1.5", ":8x8", ":1260", ":99999999999"}) {
        EXPECT_THAT(refusal([&] { load_problem("laplace3d" + size); }), HasSubstr("1 to 1259"));
    }
}

}  // namespace
}  // namespace wavelane::test
