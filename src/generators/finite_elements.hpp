#pragma once

#include <functional>
#include <span>
#include <vector>

#include "generators/simplex_mesh.hpp"

namespace wavelane::generators {

/// A coefficient at a place, which is given in fractions of the mesh's side.
using Coefficient = std::function<double(const std::array<double, 3>&)>;

/// The numbers from 0 to `count` - 1, in a random order that is the same on every machine.
std::vector<Index> shuffled_numbers(Index count);

/// Linear elements for -div(k grad u), with the lattice spacing as the unit of length and without
/// the boundary nodes. `rows` has the row of each inner node, x fastest.
template <int Dim>
CsrMatrix stiffness_matrix(const SimplexMesh<Dim>& mesh, const Coefficient& coefficient,
                           std::span<const Index> rows);

}  // namespace wavelane::generators
