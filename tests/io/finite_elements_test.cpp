#include "generators/finite_elements.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include "wavelane/problem.hpp"

namespace wavelane::generators {
namespace {

constexpr Index cells = 12;
constexpr std::int64_t side = cells * SimplexMesh<2>::spacing;

template <typename Dimension>
class FiniteElements : public testing::Test {
protected:
    static constexpr int dim = Dimension::value;

    FiniteElements() {
        for (Index k = 0; k < std::pow(cells + 1, dim); ++k) {
            const Point node{k % (cells + 1), k / (cells + 1) % (cells + 1),
                             k / (cells + 1) / (cells + 1)};
            Position position{};
            mesh.for_each_element_at(node, [&](const Simplex<dim>& element, int vertex) {
                position = element.positions[vertex];
                if (vertex == 0) {
                    elements.push_back(element);
                }
            });
            if (!on_one_side({position})) {
                inner_positions.push_back(position);
            }
        }
    }

    static bool on_one_side(const std::set<Position>& points) {
        for (int wall = 0; wall < 2 * dim; ++wall) {
            if (std::ranges::all_of(
                    points, [&](const Position& p) { return p[wall / 2] == wall % 2 * side; })) {
                return true;
            }
        }
        return false;
    }

    static CsrMatrix generated(Index n) {
        return load_problem("fem" + std::to_string(dim) + "d:" + std::to_string(n)).matrix;
    }

    SimplexMesh<dim> mesh{cells};
    std::vector<Simplex<dim>> elements;
    std::vector<Position> inner_positions;
};

using Dimensions = testing::Types<std::integral_constant<int, 2>, std::integral_constant<int, 3>>;
TYPED_TEST_SUITE(FiniteElements, Dimensions, );

TYPED_TEST(FiniteElements, FillTheDomainAndMeetFaceToFace) {
    std::int64_t determinants = 0;
    std::map<std::set<Position>, int> owners;
    for (const auto& element : this->elements) {
        ASSERT_GT(element.determinant(), 0);
        determinants += element.determinant();
        for (const Position& opposite : element.positions) {
            std::set<Position> face(element.positions.begin(), element.positions.end());
            face.erase(opposite);
            ++owners[face];
        }
    }
    EXPECT_EQ(determinants, this->dim == 2 ? 2 * side * side : 6 * side * side * side);
    for (const auto& [face, count] : owners) {
        ASSERT_EQ(count, this->on_one_side(face) ? 1 : 2);
    }
}

TYPED_TEST(FiniteElements, HaveNoSharpOrFlatAngles) {
    for (const auto& element : this->elements) {
        const auto normals = element.scaled_gradients();
        for (int a = 1; a <= this->dim; ++a) {
            for (int b = 0; b < a; ++b) {
                const double cosine = -dot(normals[a], normals[b]) /
                                      std::sqrt(dot(normals[a], normals[a])) /
                                      std::sqrt(dot(normals[b], normals[b]));
                const double degrees = std::acos(cosine) * 180 / std::numbers::pi;
                ASSERT_GT(degrees, 20);
                ASSERT_LT(degrees, 145);
            }
        }
    }
}

// For a linear u, Au vanishes away from the boundary. Summed there, A(x²) is -2 a node.
TYPED_TEST(FiniteElements, PassThePatchTest) {
    const std::vector<Position>& positions = this->inner_positions;
    const Numbering rows = shuffled_numbers(std::ssize(positions), {0, std::ssize(positions)});
    const auto constant = [](const std::array<double, 3>& /*place*/) { return 1.0; };
    const CsrMatrix matrix = stiffness_matrix(this->mesh, constant).whole().matrix;
    std::vector<std::array<double, 3>> places(positions.size());
    for (Index node = 0; node < std::ssize(positions); ++node) {
        std::ranges::transform(positions[node], places[rows[node]].begin(),
                               [](std::int64_t x) { return 1.0 * x * cells / side; });
    }
    int patches = 0;
    double curvature = 0;
    for (Index row = 0; row < matrix.rows(); ++row) {
        if (std::any_of(places[row].begin(), places[row].begin() + this->dim,
                        [](double x) { return x < 1.5 || x > cells - 1.5; })) {
            continue;
        }
        double linear = 0;
        for (Offset k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
            const auto [x, y, z] = places[matrix.columns[k]];
            linear += matrix.values[k] * (1 + 2 * x - 3 * y + 5 * z);
            curvature += matrix.values[k] * x * x;
        }
        ASSERT_NEAR(linear, 0, 1e-12);
        ++patches;
    }
    EXPECT_EQ(patches, std::pow(cells - 3, this->dim));
    EXPECT_NEAR(curvature / patches, -2, 0.1);
}

TYPED_TEST(FiniteElements, ArePositiveDefinite) {
    const CsrMatrix matrix = this->generated(this->dim == 2 ? 14 : 6);
    const Index n = matrix.rows();
    std::vector<std::vector<double>> a(n, std::vector<double>(n));
    for (Index row = 0; row < n; ++row) {
        for (Offset k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
            a[row][matrix.columns[k]] = matrix.values[k];
        }
    }
    for (Index pivot = 0; pivot < n; ++pivot) {
        ASSERT_GT(a[pivot][pivot], 0.1);
        for (Index i = pivot + 1; i < n; ++i) {
            for (Index j = pivot + 1; j < n; ++j) {
                a[i][j] -= a[i][pivot] * a[pivot][j] / a[pivot][pivot];
            }
        }
    }
}

TYPED_TEST(FiniteElements, AreIrregularShuffledAndRepeatable) {
    const Index n = this->dim == 2 ? 60 : 20;
    const CsrMatrix matrix = this->generated(n);
    std::map<Offset, Index> rows_of_length;
    double distances = 0;
    std::set<double> diagonal;
    for (Index row = 0; row < matrix.rows(); ++row) {
        ++rows_of_length[matrix.row_offsets[row + 1] - matrix.row_offsets[row]];
        for (Offset k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
            distances += std::abs(matrix.columns[k] - row);
            if (matrix.columns[k] == row) {
                diagonal.insert(matrix.values[k]);
            }
        }
    }
    for (const auto& [length, count] : rows_of_length) {
        EXPECT_LT(count, matrix.rows() / 2) << length;
    }
    // Two random numbers lie a third of their range apart.
    EXPECT_NEAR(distances / (matrix.nonzeros() - matrix.rows()) / matrix.rows(), 1.0 / 3, 0.02);
    EXPECT_NEAR(std::log10(*diagonal.rbegin() / *diagonal.begin()), 3.3, 0.3);
    EXPECT_EQ(this->generated(n).values, matrix.values);
}

}  // namespace
}  // namespace wavelane::generators
