#include "generators/finite_elements.hpp"

#include <algorithm>
#include <bitset>
#include <numeric>
#include <utility>

#include "generators/generators.hpp"
#include "generators/random.hpp"
#include "io/allocation.hpp"

namespace wavelane::generators {
namespace {

constexpr int most_neighbours = twenty_seven_points.size();

/// The place of a step in `twenty_seven_points`.
int slot_of(Point step) {
    return Grid{3, 3, 3}.number(step + Point{1, 1, 1});
}

template <int Dim>
class Assembler {
public:
    Assembler(const SimplexMesh<Dim>& mesh, const Coefficient& coefficient,
              std::span<const Index> rows)
        : mesh_(mesh), coefficient_(coefficient), rows_(rows) {}

    [[nodiscard]] CsrMatrix matrix() const {
        CsrMatrix matrix{.column_count = inner_.size()};
        io::resize_large(matrix.row_offsets, inner_.size() + 1);
        inner_.for_each_point(
            [&](Point point) { matrix.row_offsets[row_of(point) + 1] = row_length(point); });
        std::partial_sum(matrix.row_offsets.begin(), matrix.row_offsets.end(),
                         matrix.row_offsets.begin());
        io::resize_large(matrix.columns, matrix.row_offsets.back());
        io::resize_large(matrix.values, matrix.row_offsets.back());
        inner_.for_each_point([&](Point point) { fill_row(point, matrix); });
        return matrix;
    }

private:
    static constexpr Point first_inner{1, 1, Dim == 3 ? 1 : 0};

    [[nodiscard]] Index row_of(Point point) const { return rows_[inner_.number(point)]; }

    [[nodiscard]] Offset row_length(Point point) const {
        const Point node = point + first_inner;
        std::bitset<most_neighbours> coupled;
        mesh_.for_each_element_at(node, [&](const Simplex<Dim>& element, int /*vertex*/) {
            for (const Point other : element.nodes) {
                coupled[slot_of(other - node)] = inner_.contains(other - first_inner);
            }
        });
        return static_cast<Offset>(coupled.count());
    }

    [[nodiscard]] double coefficient_of(const Simplex<Dim>& element) const {
        const auto side = static_cast<double>(mesh_.cells().nx * SimplexMesh<Dim>::spacing);
        std::array<double, 3> centroid{};
        for (int axis = 0; axis < Dim; ++axis) {
            for (const Position& position : element.positions) {
                centroid[axis] += static_cast<double>(position[axis]);
            }
            centroid[axis] /= (Dim + 1) * side;
        }
        return coefficient_(centroid);
    }

    /// a_ij and a_ji sum the same terms, k |T| grad u_i . grad u_j, in the same order.
    void fill_row(Point point, CsrMatrix& matrix) const {
        constexpr std::int64_t volume_divisor = Dim == 2 ? 2 : 6 * SimplexMesh<Dim>::spacing;
        constexpr Index absent = -1;
        const Point node = point + first_inner;
        std::array<std::pair<Index, double>, most_neighbours> entries;
        entries.fill({absent, 0.0});
        mesh_.for_each_element_at(node, [&](const Simplex<Dim>& element, int vertex) {
            const double k = coefficient_of(element);
            const auto gradients = element.scaled_gradients();
            const auto divisor = static_cast<double>(volume_divisor * element.determinant());
            for (int other = 0; other <= Dim; ++other) {
                const Point step = element.nodes[other] - node;
                if (inner_.contains(point + step)) {
                    auto& [column, value] = entries[slot_of(step)];
                    column = row_of(point + step);
                    value += k * dot(gradients[vertex], gradients[other]) / divisor;
                }
            }
        });
        const auto end = std::remove_if(entries.begin(), entries.end(),
                                        [](const auto& entry) { return entry.first == absent; });
        const std::span present(entries.begin(), end);
        std::ranges::sort(present);
        Offset next = matrix.row_offsets[row_of(point)];
        for (const auto& [column, value] : present) {
            matrix.columns[next] = column;
            matrix.values[next++] = value;
        }
    }

    const SimplexMesh<Dim>& mesh_;
    const Coefficient& coefficient_;
    std::span<const Index> rows_;
    Grid inner_{mesh_.cells().nx - 1, mesh_.cells().ny - 1, Dim == 3 ? mesh_.cells().nz - 1 : 1};
};

/// A good conductor with a poor ball in each of 3^Dim tiles; every other ball has a good core.
/// Were the poor one outside, b = 1 would give an x too large for a residual of 1e-8 in double.
template <int Dim>
double inclusions(const std::array<double, 3>& place) {
    constexpr int tiles = 3;
    constexpr std::array radii{0.45, 0.32, 0.41, 0.36, 0.29};
    constexpr double core_fraction = 0.6;
    int tile = 0;
    double squared_distance = 0;
    for (int axis = 0; axis < Dim; ++axis) {
        const auto whole = static_cast<int>(tiles * place[axis]);
        const double from_centre = tiles * place[axis] - whole - 0.5;
        tile = tiles * tile + whole;
        squared_distance += from_centre * from_centre;
    }
    const double outer = radii[tile % radii.size()];
    const double inner = tile % 2 == 0 ? core_fraction * outer : 0;
    return squared_distance >= inner * inner && squared_distance < outer * outer ? 1 : 1000;
}

template <int Dim>
Problem unstructured_diffusion(Index n) {
    constexpr Offset mean_row_length = Dim == 2 ? 7 : 15;
    const Index rows = n * n * (Dim == 3 ? n : 1);
    require_memory(rows, mean_row_length * rows);
    return {.matrix =
                stiffness_matrix(SimplexMesh<Dim>(n + 1), inclusions<Dim>, shuffled_numbers(rows))};
}

}  // namespace

std::vector<Index> shuffled_numbers(Index count) {
    constexpr std::uint64_t seed = 1943;
    std::mt19937_64 engine(seed);
    std::vector<Index> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    // Fisher and Yates's shuffle.
    for (Index last = count - 1; last > 0; --last) {
        std::swap(numbers[last], numbers[random_below(last + 1, engine)]);
    }
    return numbers;
}

template <int Dim>
CsrMatrix stiffness_matrix(const SimplexMesh<Dim>& mesh, const Coefficient& coefficient,
                           std::span<const Index> rows) {
    return Assembler<Dim>(mesh, coefficient, rows).matrix();
}

template CsrMatrix stiffness_matrix(const SimplexMesh<2>&, const Coefficient&,
                                    std::span<const Index>);
template CsrMatrix stiffness_matrix(const SimplexMesh<3>&, const Coefficient&,
                                    std::span<const Index>);

Problem fem2d(Index n) {
    return unstructured_diffusion<2>(n);
}

Problem fem3d(Index n) {
    return unstructured_diffusion<3>(n);
}

}  // namespace wavelane::generators
