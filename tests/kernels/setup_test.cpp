// The stages of the multigrid set-up, checked by what defines each.

#include <numbers>

#include "amg/coarsening/smoothed_prolongator.hpp"
#include "kernels/fixture.hpp"
#include "linalg/sliced_matrix.hpp"
#include "precond/lanczos.hpp"
#include "wavelane/problem.hpp"

namespace wavelane::test {
namespace {

using namespace kernels;

constexpr double strong_fraction = 0.27;

class SetupStages : public KernelTest {
protected:
    void SetUp() override {
        if (!executor().traits().runs_setup) {
            GTEST_SKIP() << "this device's data is built on the CPU";
        }
    }

    /// One coarsening step, and its results on the host.
    struct Step {
        Vector aggregate_of;
        Index aggregates = 0;
        Rows prolongator;
        CsrMatrix coarse;
        Vector coarse_modes;
    };

    static Step coarsen(const CsrMatrix& matrix, double omega, int block = 1,
                        const Vectors& modes = {}) {
        const auto csr = linalg::DeviceCsr::upload(executor(), matrix.view());
        const auto stored_modes = put(modes.values);
        amg::NodeGraph graph(executor(), csr.view(), block, strong_fraction);
        const amg::Aggregates aggregates = graph.aggregate();
        const int k = std::max(modes.count, 1);
        const linalg::IndexMap alone(matrix.rows());
        amg::SmoothedProlongator transfer(executor(), csr.view(), alone, graph, aggregates,
                                          {block, k, modes.empty() ? nullptr : stored_modes.data()},
                                          omega);

        const Prolongator p = transfer.prolongator();
        const auto sources = device::to_host(executor(), p.sources, p.nodes);
        const auto weights =
            device::to_host(executor(), p.weights, Offset{matrix.rows()} * prolongator_width * k);
        Rows rows(matrix.rows());
        for (Index i = 0; i < matrix.rows(); ++i) {
            for (int entry = 0; entry < sources[i / block].count() * k; ++entry) {
                rows[i][sources[i / block].aggregates[entry / k] * k + entry % k] =
                    weights[i * prolongator_width * k + entry];
            }
        }
        return {get(aggregates.of_node), aggregates.count, rows,
                linalg::download(executor(), transfer.coarsen(csr.view()).matrix.view()),
                get(transfer.take_coarse_modes())};
    }

    /// Compares PᵀAP with its three factors, applied in turn to a random vector.
    static void expect_galerkin(const CsrMatrix& matrix, const Step& step) {
        const Vector x = random_vector(step.coarse.rows(), 1);
        const Vector fine = multiply(matrix, multiply(to_csr(step.prolongator), x));
        Vector expected(x.size());
        for (Index i = 0; i < matrix.rows(); ++i) {
            for (const auto& [column, weight] : step.prolongator[i]) {
                expected[column] += weight * fine[i];
            }
        }
        EXPECT_LE(deviation(multiply(step.coarse, x), expected), 1e-12);
        EXPECT_EQ(to_csr(to_rows(step.coarse)).columns, step.coarse.columns) << "columns ascend";
    }
};
WAVELANE_TEST_ON_EVERY_DEVICE(SetupStages);

TEST_P(SetupStages, Scan) {
    for (const Index n : {0, 1, 37, 9001, 300'007}) {
        const auto counts = put<Offset>(tabulate(n + 1, [](Index i) { return i; }));
        EXPECT_EQ(executor().scan(counts.data(), n), Offset{n} * (n - 1) / 2);
        EXPECT_EQ(get(counts), tabulate(n + 1, [](Index i) { return 0.5 * i * (i - 1); }));
    }
}

TEST_P(SetupStages, InspectAndInvertTheDiagonal) {
    const CsrMatrix matrix =
        to_csr({{{0, 4}, {1, -1}}, {{0, -1}, {2, 1}}, {{1, 1}, {2, -0.1}}, {}});
    const auto csr = linalg::DeviceCsr::upload(executor(), matrix.view());
    const Findings found = executor().reduce(4, Inspect{{csr.view()}});
    EXPECT_EQ(found.first_malformed_row, Findings::none);
    EXPECT_EQ(found.positive_diagonals, 1);
    EXPECT_EQ(found.negative_diagonals, 1);
    EXPECT_EQ(found.empty_rows, 1);
    EXPECT_EQ(found.unbalanced_rows, 2);
    EXPECT_EQ(found.inexact_rows, 1);
    EXPECT_EQ(found.smallest_diagonal, 0.1);
    EXPECT_EQ(found.largest_row, 5);
    EXPECT_NEAR(found.total, 3.9, 1e-15);
    EXPECT_EQ(found.asymmetry_hash, 0);
    EXPECT_EQ(found.weakest_link, 0.25);
    EXPECT_NEAR(executor().reduce(4, ProbeAsymmetry{{csr.view()}, {}}), 0, 1e-15);

    const auto inverse = put(Vector(4));
    EXPECT_NEAR(executor().reduce(4, InvertDiagonal<double>{{}, csr.view(2), 7, inverse.data()}),
                11, 1e-14);
    EXPECT_EQ(get(inverse), (Vector{0.125, 7, -5, 7}));
    EXPECT_EQ(executor().reduce(4, LargestRowSum<Csr>{{}, csr.view(2)}), 10);
    const Range growth = executor().reduce(
        4, DiagonalGrowth<double>{{}, put({1, 7, -10, 21}).data(), inverse.data()});
    EXPECT_EQ(growth.low, 1);
    EXPECT_EQ(growth.high, 8);
}

TEST_P(SetupStages, EstimateTheLargestEigenvalueFromJustBelow) {
    const CsrMatrix matrix = load_problem("laplace2d:37").matrix;
    const auto csr = linalg::DeviceCsr::upload(executor(), matrix.view());
    const Index n = matrix.rows();
    const auto estimate = [&]<class T>(T) {
        const linalg::Matrix<T> sliced(context(), {csr.view(), linalg::IndexMap(n)});
        return precond::estimate_largest_eigenvalue(sliced, put<T>(Vector(n, 0.25)).data());
    };
    const double exact = 1 + std::cos(std::numbers::pi / 38);
    EXPECT_LE(estimate(0.0), exact);
    EXPECT_GE(precond::eigenvalue_margin * estimate(0.0), exact);
    EXPECT_NEAR(estimate(0.0F), estimate(0.0), 1e-4);
}

TEST_P(SetupStages, AggregateAlongTheStrongDirectionOnly) {
    // Large enough for a CPU to split the rows into chunks.
    constexpr Index side = 211;
    const Step step = coarsen(load_problem("aniso2d:211").matrix, 0.6);
    std::vector<std::vector<Index>> members(step.aggregates);
    for (Index i = 0; i < side * side; ++i) {
        members.at(static_cast<Index>(step.aggregate_of[i])).push_back(i);
    }
    for (const std::vector<Index>& nodes : members) {
        ASSERT_GE(nodes.size(), 2);
        ASSERT_LE(nodes.size(), 5);
        ASSERT_EQ(nodes.back() - nodes.front() + 1, nodes.size());
        ASSERT_EQ(nodes.back() / side, nodes.front() / side);
    }
}

TEST_P(SetupStages, SmoothTheProlongatorWithOneJacobiStep) {
    Rows chain(101);
    for (Index i = 1; i < 101; ++i) {
        connect(chain, i, i - 1, 1 + 0.01 * i);
    }
    const CsrMatrix matrix = to_csr(chain);
    const Step step = coarsen(matrix, 0.6);
    const Vector x = random_vector(step.aggregates, 2);
    const Vector constant =
        tabulate(101, [&](Index i) { return x[static_cast<Index>(step.aggregate_of[i])]; });
    const Vector product = multiply(matrix, constant);
    EXPECT_LE(
        deviation(
            multiply(to_csr(step.prolongator), x),
            tabulate(101, [&](Index i) { return constant[i] - 0.6 * product[i] / chain[i][i]; })),
        1e-6);
}

TEST_P(SetupStages, PassConstantsOnExactlyAndLeaveIdentityRowsOut) {
    Rows rows = neumann_grid(19);
    rows.push_back({{19 * 19, 1}});
    const Step step = coarsen(to_csr(rows), 0.6);
    Vector expected(19 * 19, 1);
    expected.push_back(0);
    EXPECT_EQ(multiply(to_csr(step.prolongator), Vector(step.aggregates, 1)), expected);
    EXPECT_EQ(step.aggregate_of.back(), left_out);
}

TEST_P(SetupStages, FormTheGalerkinProduct) {
    for (const unsigned seed : {1, 2, 3}) {
        const CsrMatrix matrix =
            to_csr(random_network(static_cast<Index>(37 * seed * seed * seed), seed, 1000));
        expect_galerkin(matrix, coarsen(matrix, 0.6));
    }
}

TEST_P(SetupStages, FormTheGalerkinProductWhereRowsShareFewColumns) {
    Rows rows = neumann_grid(40);
    for (Index i = 0; i < 1600; ++i) {
        for (std::uint32_t k = 1; k <= 12; ++k) {
            connect(rows, i, static_cast<Index>((i + 1 + scramble(13 * i + k) % 1599) % 1600),
                    1e-3);
        }
    }
    const CsrMatrix matrix = to_csr(rows);
    const Step step = coarsen(matrix, 0.6);
    expect_galerkin(matrix, step);
    EXPECT_EQ(coarsen(matrix, 0.6).coarse.values, step.coarse.values);
}

TEST_P(SetupStages, InterpolateFromTheTwoNeighboursThatPullHardest) {
    Rows rows(900);
    for (Index i = 0; i < 900; ++i) {
        for (const Index step : {1, 29, 30, 31}) {
            connect(rows, i, (i + step) % 900, 2 + noise(4 * i + step));
        }
    }
    const Step step = coarsen(to_csr(rows), 0.6);
    Index truncated = 0;
    for (Index i = 0; i < 900; ++i) {
        std::map<double, double> pulls;
        for (const auto& [j, value] : rows[i]) {
            pulls[step.aggregate_of[j]] -= 0.6 * value / rows[i][i];
        }
        const double own = 1 + pulls.extract(step.aggregate_of[i]).mapped();
        std::vector<std::pair<double, double>> ranked(pulls.begin(), pulls.end());
        std::ranges::sort(ranked, std::greater(), &std::pair<double, double>::second);
        truncated += ranked.size() > 2 ? 1 : 0;
        ranked.resize(std::min<std::size_t>(ranked.size(), 2));
        double kept = 0;
        for (const auto& [aggregate, pull] : ranked) {
            kept += pull;
        }
        const std::map<Index, double>& row = step.prolongator[i];
        ASSERT_EQ(row.size(), ranked.size() + 1);
        EXPECT_NEAR(row.at(static_cast<Index>(step.aggregate_of[i])), own, 1e-6);
        for (const auto& [aggregate, pull] : ranked) {
            EXPECT_NEAR(row.at(static_cast<Index>(aggregate)), pull * (1 - own) / kept, 1e-6);
        }
    }
    EXPECT_GT(truncated, 20);
}

TEST_P(SetupStages, FormCoarseRowsLongerThanTheirTable) {
    Rows rows = neumann_grid(45);
    for (Index i = 1; i < 45 * 45; ++i) {
        connect(rows, 0, i, 1e-4);
    }
    const CsrMatrix matrix = to_csr(rows);
    const Step step = coarsen(matrix, 0.6);
    EXPECT_GT(step.aggregates, 256);
    expect_galerkin(matrix, step);
}

TEST_P(SetupStages, CarryRigidBodyModesToTheCoarseLevel) {
    const Problem problem = load_problem("elasticity3d:4");
    const Index n = problem.matrix.rows();
    const Rows rows = to_rows(problem.matrix);
    const Step step = coarsen(problem.matrix, 0.4, 3, problem.near_nullspace);
    const Index coarse_rows = step.coarse.rows();
    for (int k = 0; k < 6; ++k) {
        const Vector mode =
            tabulate(n, [&](Index i) { return problem.near_nullspace.column(k)[i]; });
        const Vector product = multiply(problem.matrix, mode);
        const Vector coarse =
            tabulate(coarse_rows, [&](Index i) { return step.coarse_modes[k * coarse_rows + i]; });
        EXPECT_LE(
            deviation(
                multiply(to_csr(step.prolongator), coarse),
                tabulate(n, [&](Index i) { return mode[i] - 0.4 * product[i] / rows[i].at(i); })),
            1e-5);
    }
    expect_galerkin(problem.matrix, step);
}

TEST_P(SetupStages, MultiplySparseRowsOfAnyLength) {
    constexpr Index size = 333;
    // Each mean length takes another number of a GPU's lanes. Some rows are empty, and one is full.
    for (const Index length : {2, 5, 11, 40, 100}) {
        const auto scattered = [length](unsigned seed) {
            Rows rows(size);
            for (Index i = 0; i < size; ++i) {
                const Index count = i == 5 ? 4 * size : scramble(seed + i) % (2 * length);
                for (Index k = 0; k < count; ++k) {
                    rows[i][scramble(scramble(seed * i) + k) % size] = noise(i + size * k + 1);
                }
            }
            return to_csr(rows);
        };
        const CsrMatrix left = scattered(1);
        const CsrMatrix right = scattered(2);
        const auto a = linalg::DeviceCsr::upload(executor(), left.view());
        const auto b = linalg::DeviceCsr::upload(executor(), right.view());
        const linalg::IndexMap map(size);
        const auto product = [&] {
            return linalg::download(
                executor(),
                linalg::multiply(executor(), {a.view(2), map}, {b.view(0.5), map}).matrix.view());
        };
        const CsrMatrix both = product();
        const Vector x = random_vector(size, 1);
        EXPECT_LE(deviation(multiply(both, x), multiply(left, multiply(right, x))), 1e-13);
        EXPECT_EQ(both.columns, to_csr(to_rows(both)).columns);
        EXPECT_EQ(both.values, product().values);
    }
}

}  // namespace
}  // namespace wavelane::test
