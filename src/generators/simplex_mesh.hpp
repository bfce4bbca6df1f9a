#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <vector>

#include "generators/grid.hpp"

namespace wavelane::generators {

/// Coordinates are whole numbers, so every machine makes the same mesh. In 2D, z is zero.
using Position = std::array<std::int64_t, 3>;

inline std::int64_t dot(const Position& a, const Position& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/// A triangle or a tetrahedron.
template <int Dim>
struct Simplex {
    std::array<Point, Dim + 1> nodes;
    std::array<Position, Dim + 1> positions;

    /// Dim! times the signed volume.
    [[nodiscard]] std::int64_t determinant() const;
    /// The gradient of each node's hat function, times the determinant.
    [[nodiscard]] std::array<Position, Dim + 1> scaled_gradients() const;
};

/// An irregular conforming mesh of a square or a cube. The nodes of a lattice move at random, as
/// far as leaves every element well shaped, and each cell is cut in a way of its own.
template <int Dim>
class SimplexMesh {
public:
    static constexpr std::int64_t spacing = 256;
    static constexpr int elements_per_cell = Dim == 2 ? 2 : 6;
    static constexpr Point first_inner{1, 1, Dim == 3 ? 1 : 0};

    /// Collective. Each rank gets the elements around its region of `inner_nodes`.
    explicit SimplexMesh(Index cells_per_side, const io::RowSplit& split = {});

    /// The nodes that are not on the boundary.
    static Grid inner_nodes(Index cells_per_side) {
        return {cells_per_side - 1, cells_per_side - 1, Dim == 3 ? cells_per_side - 1 : 1};
    }
    /// By how much the numbers of two points of one cell can differ.
    static GlobalIndex reach_in(Grid grid) { return grid.number(first_inner); }

    [[nodiscard]] Grid cells() const { return cells_; }

    /// Calls `visit(simplex, vertex)` for each element that has `node` as that vertex. Any two
    /// nodes meet the elements that they share in the same order.
    template <typename Visit>
    void for_each_element_at(Point node, Visit visit) const {
        for (int corner = corner_count - 1; corner >= 0; --corner) {
            const Point cell = node - step_to(corner);
            if (!cells_.contains(cell)) {
                continue;
            }
            for (const Corners& corners : cut(cell)) {
                for (int vertex = 0; vertex <= Dim; ++vertex) {
                    if (corners[vertex] == corner) {
                        visit(simplex(cell, corners), vertex);
                    }
                }
            }
        }
    }

private:
    static constexpr int corner_count = 1 << Dim;
    /// An element, as corners of its cell. A corner has one bit for each axis.
    using Corners = std::array<int, Dim + 1>;

    struct Node {
        std::array<std::int8_t, 3> shift{};
        std::uint8_t rank = 0;  ///< The lower it is, the more diagonals end here.
    };

    static Point step_to(int corner) { return {corner & 1, corner >> 1 & 1, corner >> 2}; }

    [[nodiscard]] const Node& node_at(Point node) const {
        return nodes_[lattice_.number(node) - held_.first];
    }
    [[nodiscard]] io::Window own_nodes(const io::RowSplit& split) const;
    void move_nodes(io::Window numbers, std::mt19937_64& engine);
    /// What the rank that goes on at `number` needs: the engine, and the nodes just before.
    std::array<comm::Message, 2> baton(int rank, GlobalIndex number, std::mt19937_64& engine);
    [[nodiscard]] Position position(Point node) const;
    [[nodiscard]] Simplex<Dim> simplex(Point cell, const Corners& corners) const;
    [[nodiscard]] std::array<Corners, elements_per_cell> cut(Point cell) const;
    [[nodiscard]] bool well_shaped_around(Point node) const;

    Grid cells_;
    Grid lattice_;
    io::Window held_;
    std::vector<Node> nodes_;
};

}  // namespace wavelane::generators
