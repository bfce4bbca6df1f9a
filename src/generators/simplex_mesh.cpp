#include "generators/simplex_mesh.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "generators/random.hpp"

namespace wavelane::generators {
namespace {

constexpr std::uint64_t seed = 1934;
constexpr int largest_shift = 90;
constexpr int attempts_per_node = 4;

Position difference(const Position& a, const Position& b) {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

Position cross(const Position& a, const Position& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// The edges from the first vertex. A triangle's third is the unit normal of its plane.
template <int Dim>
std::array<Position, 3> edges(const Simplex<Dim>& simplex) {
    std::array<Position, 3> from_first{{{}, {}, {0, 0, 1}}};
    for (int k = 0; k < Dim; ++k) {
        from_first[k] = difference(simplex.positions[k + 1], simplex.positions[0]);
    }
    return from_first;
}

/// By the mean ratio (Liu and Joe, 1994), which is 1 for a regular element and 0 for a flat one.
template <int Dim>
bool well_shaped(const Simplex<Dim>& simplex) {
    std::int64_t squared_edges = 0;
    for (int a = 1; a <= Dim; ++a) {
        for (int b = 0; b < a; ++b) {
            const Position edge = difference(simplex.positions[a], simplex.positions[b]);
            squared_edges += dot(edge, edge);
        }
    }
    // The ratio to the power Dim needs no roots, whose rounding differs between libraries.
    constexpr double least = Dim == 2 ? 0.7 * 0.7 / 12 : 0.6 * 0.6 * 0.6 / 432;
    const auto size = static_cast<double>(squared_edges);
    const auto determinant = static_cast<double>(simplex.determinant());
    return determinant > 0 &&
           determinant * determinant >= least * size * size * (Dim == 2 ? 1 : size);
}

/// Delaunay's test, by lifting to a paraboloid: whether d is in the circle through the
/// anticlockwise a, b and c.
bool in_circle(const Position& a, const Position& b, const Position& c, const Position& d) {
    const auto lifted = [&](const Position& point) {
        const Position from_d = difference(point, d);
        return Position{from_d[0], from_d[1], dot(from_d, from_d)};
    };
    return dot(lifted(a), cross(lifted(b), lifted(c))) > 0;
}

/// Joins the corner of lowest rank to the three far faces, each cut from its own lowest corner, so
/// that two cubes agree on the face between them (Dompierre et al., 1999).
std::array<std::array<int, 4>, 6> cut_cube(const std::array<int, 8>& ranks) {
    const auto lower = [&](int a, int b) {
        return std::pair(ranks[a], a) < std::pair(ranks[b], b);
    };
    const int apex = std::min({0, 1, 2, 3, 4, 5, 6, 7}, lower);
    std::array<std::array<int, 4>, 6> tetrahedra{};
    for (int axis = 0; axis < 3; ++axis) {
        const int across = 1 << axis;
        int u = 1 << (axis + 1) % 3;
        int v = 1 << (axis + 2) % 3;
        const int facing = apex ^ across;
        const int first = std::min({facing, facing ^ u, facing ^ v, facing ^ u ^ v}, lower);
        // Each reflection of the cube turns the orientation over.
        if (std::popcount(static_cast<unsigned>(first ^ across)) % 2 == 1) {
            std::swap(u, v);
        }
        tetrahedra[2 * axis] = {apex, first, first ^ u, first ^ u ^ v};
        tetrahedra[2 * axis + 1] = {apex, first, first ^ u ^ v, first ^ v};
    }
    return tetrahedra;
}

}  // namespace

template <int Dim>
std::int64_t Simplex<Dim>::determinant() const {
    const auto [a, b, c] = edges(*this);
    return dot(a, cross(b, c));
}

template <int Dim>
std::array<Position, Dim + 1> Simplex<Dim>::scaled_gradients() const {
    const std::array<Position, 3> edge = edges(*this);
    std::array<Position, Dim + 1> gradients{};
    // Cramer's rule; the hat functions sum to one, which gives the first.
    for (int k = 0; k < Dim; ++k) {
        gradients[k + 1] = cross(edge[(k + 1) % 3], edge[(k + 2) % 3]);
        gradients[0] = difference(gradients[0], gradients[k + 1]);
    }
    return gradients;
}

template <int Dim>
SimplexMesh<Dim>::SimplexMesh(Index cells_per_side, const io::RowSplit& split)
    : cells_{cells_per_side, cells_per_side, Dim == 3 ? cells_per_side : 1},
      lattice_{cells_.nx + 1, cells_.ny + 1, Dim == 3 ? cells_.nz + 1 : 1} {
    const comm::Communicator& comm = split.comm;
    const io::Window own = own_nodes(split);
    held_ = own.widened(2 * reach_in(lattice_), lattice_.size());
    nodes_.resize(held_.count());
    std::mt19937_64 engine(seed);
    engine.discard(held_.first);
    for (Node& node : nodes_) {
        node.rank = random_below(256, engine);
    }
    // Each move depends on those before it, so the ranks take turns.
    if (comm.rank() == 0) {
        engine.discard(lattice_.size() - held_.end);
    } else {
        comm.finish(comm.start({}, baton(comm.rank() - 1, own.first, engine)));
    }
    move_nodes(own, engine);
    if (comm.rank() + 1 < comm.size()) {
        comm.finish(comm.start(baton(comm.rank() + 1, own.end, engine), {}));
    }
    move_nodes({own.end, own.widened(reach_in(lattice_), lattice_.size()).end}, engine);
}

template <int Dim>
io::Window SimplexMesh<Dim>::own_nodes(const io::RowSplit& split) const {
    const Region region(inner_nodes(cells_.nx), split);
    const auto on_lattice = [&](GlobalIndex inner) {
        if (inner == region.grid.size()) {
            return lattice_.size();
        }
        return inner == 0 ? 0 : lattice_.number(region.grid.point(inner) + first_inner);
    };
    return {on_lattice(region.points.first), on_lattice(region.points.end)};
}

template <int Dim>
std::array<comm::Message, 2> SimplexMesh<Dim>::baton(int rank, GlobalIndex number,
                                                     std::mt19937_64& engine) {
    static_assert(std::is_trivially_copyable_v<std::mt19937_64>);
    const GlobalIndex count = std::min(reach_in(lattice_), number);
    return {comm::Communicator::message(rank, std::span(&engine, 1)),
            comm::Communicator::message(
                rank, std::span(nodes_).subspan(number - count - held_.first, count))};
}

template <int Dim>
void SimplexMesh<Dim>::move_nodes(io::Window numbers, std::mt19937_64& engine) {
    for (GlobalIndex number = numbers.first; number < numbers.end; ++number) {
        const Point node = lattice_.point(number);
        const std::array place{node.x, node.y, node.z};
        std::array<std::int8_t, 3>& shift = nodes_[number - held_.first].shift;
        for (int attempt = 0; attempt < attempts_per_node; ++attempt) {
            const int reach = largest_shift * (attempts_per_node - attempt) / attempts_per_node;
            for (int axis = 0; axis < Dim; ++axis) {
                const bool on_boundary = place[axis] == 0 || place[axis] == cells_.nx;
                shift[axis] = on_boundary ? 0 : random_below(2 * reach + 1, engine) - reach;
            }
            if (well_shaped_around(node)) {
                break;
            }
            shift = {};
        }
    }
}

template <int Dim>
Position SimplexMesh<Dim>::position(Point node) const {
    const auto [x, y, z] = node_at(node).shift;
    return {node.x * spacing + x, node.y * spacing + y, node.z * spacing + z};
}

template <int Dim>
Simplex<Dim> SimplexMesh<Dim>::simplex(Point cell, const Corners& corners) const {
    Simplex<Dim> element;
    for (int vertex = 0; vertex <= Dim; ++vertex) {
        element.nodes[vertex] = cell + step_to(corners[vertex]);
        element.positions[vertex] = position(element.nodes[vertex]);
    }
    return element;
}

template <int Dim>
auto SimplexMesh<Dim>::cut(Point cell) const -> std::array<Corners, elements_per_cell> {
    if constexpr (Dim == 2) {
        const auto at = [&](int corner) { return position(cell + step_to(corner)); };
        if (in_circle(at(0), at(1), at(3), at(2))) {
            return {{{0, 1, 2}, {1, 3, 2}}};
        }
        return {{{0, 1, 3}, {0, 3, 2}}};
    } else {
        // Ranks that rise along the lattice make the extremes, 6 and 26 neighbours, rare.
        constexpr int rise = 48;
        std::array<int, corner_count> ranks{};
        for (int corner = 0; corner < corner_count; ++corner) {
            const Point step = step_to(corner);
            ranks[corner] = node_at(cell + step).rank + rise * (step.x + step.y + step.z);
        }
        return cut_cube(ranks);
    }
}

template <int Dim>
bool SimplexMesh<Dim>::well_shaped_around(Point node) const {
    for (int corner = 0; corner < corner_count; ++corner) {
        const Point cell = node - step_to(corner);
        if (!cells_.contains(cell)) {
            continue;
        }
        for (const Corners& corners : cut(cell)) {
            // A move can flip a square's diagonal, which changes both of its triangles.
            const bool changed = Dim == 2 || std::ranges::count(corners, corner) > 0;
            if (changed && !well_shaped(simplex(cell, corners))) {
                return false;
            }
        }
    }
    return true;
}

template struct Simplex<2>;
template struct Simplex<3>;
template class SimplexMesh<2>;
template class SimplexMesh<3>;

}  // namespace wavelane::generators
