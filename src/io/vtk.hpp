#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "wavelane/matrix.hpp"

namespace wavelane::io {

/// The values are VTK's numbers for these kinds.
enum class CellKind : std::uint8_t { triangle = 5, quad = 9, tetrahedron = 10, hexahedron = 12 };

struct VtkField {
    std::string name;  ///< Letters, digits and underscores only.
    std::span<const double> values;
};

struct VtkMesh {
    std::span<const double> points;  ///< x, y and z of each.
    CellKind kind;
    std::span<const Index> corners;  ///< The points of each cell, in VTK's order.
    std::vector<VtkField> point_fields;
    std::vector<VtkField> cell_fields;
};

/// Writes VTK's legacy binary format (.vtk), whole or not at all. Throws OutputError.
void write_vtk(const std::filesystem::path& path, const VtkMesh& mesh);

/// The same for a square of `side` by `side` points, `spacing` apart and from the origin.
void write_vtk_grid(const std::filesystem::path& path, Index side, double spacing,
                    const VtkField& field);

}  // namespace wavelane::io
