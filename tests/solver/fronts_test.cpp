// The parts of our multifrontal solver, which here cannot pass a matrix on to MUMPS.

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "direct/fronts/plan.hpp"
#include "direct/fronts/trial.hpp"
#include "direct/ordering/dissection.hpp"
#include "direct/ordering/elimination_tree.hpp"
#include "direct/ordering/minimum_degree.hpp"
#include "support/model_problems.hpp"
#include "wavelane/wavelane.hpp"

namespace wavelane::test {
namespace {

/// Nodes of one to three unknowns with random links, in up to three parts, and with a dense row for
/// some seeds. The diagonal dominates, with either sign. Unless the matrix is symmetric, links may
/// go one way.
Rows random_blocks(unsigned seed, bool symmetric) {
    std::mt19937 random(seed);
    const auto below = [&](Index end) { return static_cast<Index>(random() % end); };
    std::uniform_real_distribution<double> value(-1, 1);
    const Index block = 1 + below(3);
    const Index parts = 1 + below(3);
    const Index nodes = 1 + below(50);
    Rows rows(parts * nodes * block);
    const auto link = [&](Index from, Index to) {
        const bool mirrored = symmetric || below(3) > 0;
        for (Index k = 0; k < block * block; ++k) {
            const Index i = from * block + k / block;
            const Index j = to * block + k % block;
            rows[i][j] = value(random);
            if (mirrored) {
                rows[j][i] = symmetric ? rows[i][j] : value(random);
            }
        }
    };
    for (Index node = 0; node < parts * nodes; ++node) {
        link(node, node);
        for (Index links = below(4); links > 0; --links) {
            link(node, below(nodes) * parts + node % parts);
        }
        if (seed % 4 == 0) {
            link(0, node);
        }
    }
    for (Index i = 0; i < std::ssize(rows); ++i) {
        rows[i][i] = (below(4) > 0 ? 2.0 : -2.0) * static_cast<double>(rows[i].size());
    }
    return rows;
}

/// The real form of the matrix whose entries a become a + i a² / 8.
Rows with_imaginary_parts(const Rows& rows) {
    Rows form(2 * rows.size());
    for (Index i = 0; i < std::ssize(rows); ++i) {
        for (const auto& [j, value] : rows[i]) {
            form[2 * i][2 * j] = form[2 * i + 1][2 * j + 1] = value;
            form[2 * i + 1][2 * j] = value * value / 8;
            form[2 * i][2 * j + 1] = -value * value / 8;
        }
    }
    return form;
}

struct FrontalRun {
    int vector_width = direct::widest_vector();
    int threads = 1;
    double share = 0.5;
    bool transposed = false;
};

/// The solution for twice the matrix and twice b. It is empty if the factors are refused.
Vector solve_by_fronts(const CsrMatrix& csr, Vector b, const FrontalRun& run = {}) {
    const direct::ScalarMatrix matrix(csr.view());
    direct::FrontalPlan plan(matrix, run.share, run.threads);
    plan.improve(HUGE_VAL);
    const auto conjugate = [&] {
        for (std::size_t i = 1; run.transposed && matrix.is_complex() && i < b.size(); i += 2) {
            b[i] = -b[i];
        }
    };
    std::ranges::transform(b, b.begin(), [](double value) { return 2 * value; });
    return matrix.visit([&]<class Scalar>(const direct::ScalarRows<Scalar>& rows) {
        direct::FrontalFactors<Scalar> factors(plan.structure(), plan.schedule(), run.vector_width);
        const std::vector<double> sizes = direct::pivot_sizes(matrix);
        if (!factors.factor(rows, 2, sizes) || !direct::passes_trial(factors, rows, 2, sizes)) {
            return Vector();
        }
        auto* numbers = reinterpret_cast<Scalar*>(b.data());
        conjugate();
        factors.solve(numbers, numbers, run.transposed);
        conjugate();
        return b;
    });
}

void expect_agrees_with_dense_lu(const Rows& rows, const FrontalRun& run) {
    const Vector b = random_vector(std::ssize(rows), 1);
    const Vector x = solve_by_fronts(to_csr(rows), b, run);
    ASSERT_EQ(x.size(), b.size());
    EXPECT_LE(deviation(x, DenseLu<double>(run.transposed ? transposed(rows) : rows).solve(b)),
              1e-11);
}

TEST(Fronts, AgreeWithDenseEliminationForEveryKindAndVectorWidth) {
    for (unsigned seed = 1; seed <= 40; ++seed) {
        const Rows real = random_blocks(seed, seed % 3 == 0);
        const Rows rows = seed % 5 < 2 ? with_imaginary_parts(real) : real;
        for (int width = 2; width <= direct::widest_vector(); width *= 2) {
            SCOPED_TRACE(testing::Message() << "seed " << seed << ", width " << width);
            expect_agrees_with_dense_lu(rows, {.vector_width = width, .transposed = seed % 7 < 3});
        }
    }
}

TEST(Fronts, LargeOnesHaveTheSameBitsOnAnyNumberOfThreads) {
    for (const char* source : {"brick3d:22", "convection3d:22"}) {
        const CsrMatrix matrix = load_problem(source).matrix;
        const Vector exact = random_vector(matrix.rows(), 1);
        const Vector b = multiply(matrix, exact);
        const Vector x = solve_by_fronts(matrix, b);
        ASSERT_EQ(x.size(), b.size());
        EXPECT_LE(deviation(x, exact), 1e-10);
        EXPECT_EQ(solve_by_fronts(matrix, b, {.threads = 3}), x);
    }
}

TEST(Fronts, NarrowVectorsFactorSeveralBlocksOfPivots) {
    const CsrMatrix matrix = load_problem("brick3d:12").matrix;
    const Vector exact = random_vector(matrix.rows(), 1);
    for (int width = 2; width < direct::widest_vector(); width *= 2) {
        const Vector x = solve_by_fronts(matrix, multiply(matrix, exact), {.vector_width = width});
        ASSERT_EQ(x.size(), exact.size());
        EXPECT_LE(deviation(x, exact), 1e-11);
    }
}

TEST(Fronts, ColumnsNeedNotAscend) {
    CsrMatrix matrix = to_csr(flow_grid(12, 3));
    const Vector exact = random_vector(matrix.rows(), 1);
    const Vector b = multiply(matrix, exact);
    for (Index row = 0; row < matrix.rows(); ++row) {
        const Offset first = matrix.row_offsets[row];
        std::swap(matrix.columns[first], matrix.columns[first + 2]);
        std::swap(matrix.values[first], matrix.values[first + 2]);
    }
    EXPECT_LE(deviation(solve_by_fronts(matrix, b), exact), 1e-12);
}

TEST(Fronts, RoundingWithoutAMirrorLeavesAMatrixSymmetric) {
    for (const auto& [row, column] : {std::pair(3, 70), std::pair(70, 3), std::pair(0, 99)}) {
        for (const double value : {1e-17, 1e-9}) {
            Rows rows = flow_grid(10, 0);
            rows[row][column] = value;
            EXPECT_EQ(direct::ScalarMatrix(to_csr(rows).view()).symmetry(),
                      value < 1e-16 ? direct::Symmetry::values : direct::Symmetry::none);
            expect_agrees_with_dense_lu(rows, {});
        }
    }
}

TEST(Fronts, ConstraintsWaitForTheirUnknowns) {
    for (const double share : {0.5, 1.0}) {
        expect_agrees_with_dense_lu(saddle_point(15), {.share = share});
    }
}

TEST(Fronts, AConstraintMayFixTheMeanOfAFloatingGrid) {
    Rows rows = flow_grid(15, 0);
    const auto multiplier = static_cast<Index>(rows.size());
    rows.emplace_back();
    for (Index i = 0; i < multiplier; ++i) {
        rows[i][i] = static_cast<double>(rows[i].size()) - 1;
        rows[i][multiplier] = rows[multiplier][i] = 1;
    }
    expect_agrees_with_dense_lu(rows, {});
}

TEST(Fronts, ZeroPivotsAndGrowthAreRefused) {
    const Vector b{1, 2, 3};
    EXPECT_TRUE(
        solve_by_fronts(to_csr(Rows{{{0, 1}, {1, 2}}, {{0, 2}, {1, 4}}, {{2, 1}}}), b).empty());
    const double tiny = 1e-11;
    EXPECT_TRUE(solve_by_fronts(to_csr(Rows{{{0, tiny}, {1, 1.1}, {2, 2.3}},
                                            {{0, 3.7}, {1, tiny}, {2, 1.3}},
                                            {{0, 1.7}, {1, 4.1}, {2, tiny}}}),
                                b)
                    .empty());
}

/// The weight of each vertex's later neighbours once the earlier ones are eliminated.
std::vector<Index> borders_by_elimination(const direct::Graph& graph,
                                          std::span<const Index> order) {
    const std::vector<Index> places = direct::places_in(order);
    std::vector<std::set<Index>> later(order.size());
    std::vector<Index> borders(order.size());
    for (Index place = 0; place < graph.size(); ++place) {
        for (const Index other : graph.around(order[place])) {
            later[place].insert(places[other]);
        }
        later[place].erase(later[place].begin(), later[place].upper_bound(place));
        for (const Index other : later[place]) {
            borders[place] += graph.weights[order[other]];
            later[*later[place].begin()].insert(other);
        }
    }
    return borders;
}

TEST(Orderings, ArePermutationsWhoseFillIsCountedExactly) {
    for (unsigned seed = 1; seed <= 40; ++seed) {
        SCOPED_TRACE(seed);
        const CsrMatrix matrix =
            to_csr(seed <= 4 ? flow_grid(9 * seed, 0) : random_blocks(seed, seed % 2 == 0));
        const direct::Graph graph = direct::compress(direct::ScalarMatrix(matrix.view())).graph;
        for (const std::vector<Index>& order :
             {direct::order_by_minimum_degree(graph), direct::order_by_dissection(graph)}) {
            ASSERT_EQ(std::ssize(std::set(order.begin(), order.end())), graph.size());
            const direct::EliminationTree tree(graph, order);
            EXPECT_EQ(tree.borders, borders_by_elimination(graph, tree.vertices));
        }
    }
}

TEST(Orderings, DissectionCopesWithGraphsThatAreNoMeshes) {
    for (unsigned seed = 1; seed <= 12; ++seed) {
        std::mt19937 random(seed);
        Rows rows(300 * seed);
        for (std::size_t links = (1 + seed % 4) * rows.size() * 2 / 3; links > 0; --links) {
            // Few hubs take one end of all links, for some seeds.
            const auto hub = static_cast<Index>(random() % (seed % 3 == 0 ? 40 : rows.size()));
            rows[random() % rows.size()][hub] = 1;
        }
        const CsrMatrix matrix = to_csr(shifted(rows, 9));
        const direct::Graph graph = direct::compress(direct::ScalarMatrix(matrix.view())).graph;
        const std::vector<Index> order = direct::order_by_dissection(graph);
        EXPECT_EQ(std::ssize(std::set(order.begin(), order.end())), graph.size()) << seed;
    }
}

TEST(Orderings, TheUnknownsOfANodeAreOneVertex) {
    const CsrMatrix matrix = load_problem("elasticity3d:5").matrix;
    EXPECT_LE(direct::compress(direct::ScalarMatrix(matrix.view())).graph.size(),
              matrix.rows() / 3);
}

TEST(Orderings, DissectionPutsADenseRowLast) {
    Rows rows = flow_grid(40, 0);
    for (Index i = 0; i < std::ssize(rows); ++i) {
        rows[7][i] = 1;
    }
    const CsrMatrix matrix = to_csr(rows);
    EXPECT_EQ(
        direct::order_by_dissection(direct::compress(direct::ScalarMatrix(matrix.view())).graph)
            .back(),
        7);
}

}  // namespace
}  // namespace wavelane::test
