#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/output_file.hpp"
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

/// The same file, for a mesh that comes in portions: its points, its cells, and then its fields.
class VtkWriter {
public:
    /// The points' coordinates come next.
    VtkWriter(const std::filesystem::path& path, Offset points, CellKind kind, Offset cells);

    /// More coordinates, or more values of the field that was begun last.
    void add_values(std::span<const double> values);
    void begin_cells();
    void add_cells(std::span<const Index> corners);
    /// All point fields come before all cell fields.
    void begin_point_field(std::string_view name) { begin_field("POINT_DATA", points_, name); }
    void begin_cell_field(std::string_view name) { begin_field("CELL_DATA", cells_, name); }
    void commit();

private:
    void begin_field(std::string_view place, Offset count, std::string_view name);
    void end_section();

    OutputFile output_;
    Offset points_;
    CellKind kind_;
    Offset cells_;
    std::string_view place_;  ///< Of the last field; empty before the first.
};

/// Writes a square of `side` by `side` points, `spacing` apart and from the origin. Each rank gives
/// the values that follow those of the rank before.
void write_vtk_grid(const std::filesystem::path& path, Index side, double spacing,
                    const VtkField& field, const comm::Communicator& comm = {});

}  // namespace wavelane::io
