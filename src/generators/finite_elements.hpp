#pragma once

#include <functional>
#include <span>
#include <vector>

#include "generators/simplex_mesh.hpp"

namespace wavelane::generators {

/// A coefficient at a place, which is given in fractions of the mesh's side.
using Coefficient = std::function<double(const std::array<double, 3>&)>;

/// A window of a list of numbers.
struct Numbering {
    io::Window window;
    io::Numbers numbers;

    GlobalIndex operator[](GlobalIndex item) const { return numbers[item - window.first]; }
};

/// The numbers from 0 to `count` - 1, in a random order that is the same on every machine and for
/// any number of ranks. Collective: each rank gets the window that it asks for.
Numbering shuffled_numbers(GlobalIndex count, io::Window wanted, const io::RowSplit& split = {});

/// Linear elements for -div(k grad u), with the lattice spacing as the unit of length and without
/// the boundary nodes. The inner nodes, x fastest, have the rows that `shuffled_numbers` gives.
template <int Dim>
io::Part stiffness_matrix(const SimplexMesh<Dim>& mesh, const Coefficient& coefficient,
                          const io::RowSplit& split = {});

}  // namespace wavelane::generators
