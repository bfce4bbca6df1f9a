#pragma once

#include <optional>
#include <vector>

#include "kernels/heat/steps.hpp"
#include "wavelane/heat.hpp"

namespace wavelane::heat {

/// The cells of a grid in some order, as a code for general meshes holds them.
struct CellTable {
    /// The most memory that making and renumbering one takes.
    static constexpr double bytes_per_cell = 44;

    std::vector<Index> points;  ///< Which point of the grid each cell is.
    std::vector<kernels::Neighbours<Index>> neighbours;
};

/// Of so many rows of the grid. The shuffle is the same on every machine.
CellTable shuffled_table(const HeatGrid& grid, Index rows);

/// Whether every neighbour is so near that 16 bits tell how far.
bool is_local(const CellTable& table);
std::vector<kernels::Neighbours<std::int16_t>> short_distances(const CellTable& table);

/// The same cells in breadth-first order from one of least degree (Cuthill and McKee, 1969). It
/// looks only at the neighbours.
CellTable renumbered(const CellTable& table);

}  // namespace wavelane::heat
