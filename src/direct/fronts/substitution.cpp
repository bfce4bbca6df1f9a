// Each solve reads the panels once, in the order of their addresses or against it, as that is all
// that it waits for.

#include "direct/fronts/substitution.hpp"

#include <algorithm>

namespace wavelane::direct {
namespace {

/// Subtracts the first columns of a strip, each times its x, in several independent sums.
template <class Scalar, int Width>
Lanes<Scalar, Width> subtract_columns(const Lanes<Scalar, Width>& start, const Line<Scalar>* lines,
                                      const Scalar* x, Index count) {
    using Vector = Lanes<Scalar, Width>;
    Vector sum = start;
    Vector odd;
    Index j = 0;
    for (; j + 1 < count; j += 2) {
        sum.subtract_product(Vector(lines[j]), x[j]);
        odd.subtract_product(Vector(lines[j + 1]), x[j + 1]);
    }
    if (j < count) {
        sum.subtract_product(Vector(lines[j]), x[j]);
    }
    sum.add(odd);
    return sum;
}

template <class Scalar, int Width>
void substitute_forward(const FrontalTriangle<Scalar>& triangle, const FrontStructure::Node& node,
                        Scalar* x) {
    using Vector = Lanes<Scalar, Width>;
    constexpr Index tile = tile_of<Scalar>;
    const FrontShape& shape = node.shape;
    const Line<Scalar>* lines = triangle.panels + node.panel_start;
    Scalar* own = x + node.first_pivot;
    // The last strip's spare rows are zeros, so it leaves the unknowns of later fronts as they are.
    for (Index first = 0; first < shape.pivots; first += tile) {
        Vector sum = subtract_columns(Vector(own + first), lines, own, first);
        const Index end = std::min(first + tile, shape.pivots);
        for (Index j = first; j + 1 < end; ++j) {
            sum.store(*triangle.scratch);
            sum.subtract_product(Vector(lines[j]), triangle.scratch->rows[j - first]);
        }
        sum.store(own + first);
        lines += end;
    }
    for (Index strip = 0; strip < shape.border_strips; ++strip, lines += shape.pivots) {
        subtract_columns(Vector(), lines, own, shape.pivots).store(triangle.scratch[strip]);
    }
    const auto* change = reinterpret_cast<const Scalar*>(triangle.scratch);
    for (const Index row : triangle.structure.border_of(node)) {
        x[row] += *change++;
    }
}

/// Each column has a line of sums, which are added up only when its unknown is due.
template <class Scalar, int Width>
void substitute_backward(const FrontalTriangle<Scalar>& triangle, const FrontStructure::Node& node,
                         Scalar* x) {
    using Vector = Lanes<Scalar, Width>;
    constexpr Index tile = tile_of<Scalar>;
    const FrontShape& shape = node.shape;
    const Line<Scalar>* panel = triangle.panels + node.panel_start;
    Line<Scalar>* sums = triangle.scratch;
    Line<Scalar>* border = sums + shape.pivots;
    for (Index j = 0; j < shape.pivots + shape.border_strips; ++j) {
        Vector().store(sums[j]);
    }
    auto* gathered = reinterpret_cast<Scalar*>(border);
    for (const Index row : triangle.structure.border_of(node)) {
        *gathered++ = x[row];
    }
    const auto subtract_strip = [&](Index strip, const Vector& known, Index columns) {
        const Line<Scalar>* lines = panel + shape.strip_start(strip);
        for (Index j = columns - 1; j >= 0; --j) {
            Vector sum(sums[j]);
            sum.subtract_product(Vector(lines[j]), known);
            sum.store(sums[j]);
        }
    };
    for (Index strip = shape.border_strips - 1; strip >= 0; --strip) {
        subtract_strip(shape.pivot_strips + strip, Vector(border[strip]), shape.pivots);
    }
    Scalar* own = x + node.first_pivot;
    for (Index strip = shape.pivot_strips - 1; strip >= 0; --strip) {
        const Index first = strip * tile;
        const Index count = std::min(tile, shape.pivots - first);
        const Line<Scalar>* lines = panel + shape.strip_start(strip) + first;
        for (Index j = count - 1; j >= 0; --j) {
            Scalar value = own[first + j] + Vector(sums[first + j]).sum();
            for (Index i = count - 1; i > j; --i) {
                value -= lines[j].rows[i] * own[first + i];
            }
            own[first + j] = value;
        }
        subtract_strip(strip, Vector(own + first), first);
    }
}

}  // namespace

template <class Scalar>
void FrontalTriangle<Scalar>::solve(Scalar* x) const {
    with_vectors(vector_width, [&](auto width) {
        for (const FrontStructure::Node& node : structure.nodes) {
            substitute_forward<Scalar, width>(*this, node, x);
        }
    });
}

template <class Scalar>
void FrontalTriangle<Scalar>::solve_transposed(Scalar* x) const {
    with_vectors(vector_width, [&](auto width) {
        for (Offset front = std::ssize(structure.nodes) - 1; front >= 0; --front) {
            substitute_backward<Scalar, width>(*this, structure.nodes[front], x);
        }
    });
}

template struct FrontalTriangle<double>;
template struct FrontalTriangle<Complex>;

}  // namespace wavelane::direct
