#include "io/vtk.hpp"

#include <fmt/core.h>

#include <bit>

#include "io/binary.hpp"
#include "io/output_file.hpp"

namespace wavelane::io {
namespace {

constexpr std::string_view header = "# vtk DataFile Version 3.0\nwavelane\nBINARY\n";

constexpr std::endian vtk_order = std::endian::big;

void write_values(OutputFile& output, std::span<const double> values) {
    for (const double value : values) {
        write_binary(output, value, vtk_order);
    }
    output.write("\n");
}

void write_fields(OutputFile& output, std::string_view place, std::span<const VtkField> fields) {
    if (!fields.empty()) {
        output.write(fmt::format("{} {}\n", place, fields.front().values.size()));
    }
    for (const VtkField& field : fields) {
        output.write(fmt::format("SCALARS {} double 1\nLOOKUP_TABLE default\n", field.name));
        write_values(output, field.values);
    }
}

Index corner_count(CellKind kind) {
    if (kind == CellKind::triangle) {
        return 3;
    }
    return kind == CellKind::hexahedron ? 8 : 4;
}

}  // namespace

void write_vtk(const std::filesystem::path& path, const VtkMesh& mesh) {
    const Index corners = corner_count(mesh.kind);
    const std::size_t cells = mesh.corners.size() / corners;
    OutputFile output(path);
    output.write(fmt::format("{}DATASET UNSTRUCTURED_GRID\nPOINTS {} double\n", header,
                             mesh.points.size() / 3));
    write_values(output, mesh.points);
    output.write(fmt::format("CELLS {} {}\n", cells, cells * (corners + 1)));
    for (std::size_t cell = 0; cell < cells; ++cell) {
        write_binary(output, corners, vtk_order);
        for (const Index point : mesh.corners.subspan(cell * corners, corners)) {
            write_binary(output, point, vtk_order);
        }
    }
    output.write(fmt::format("\nCELL_TYPES {}\n", cells));
    for (std::size_t cell = 0; cell < cells; ++cell) {
        write_binary(output, static_cast<std::int32_t>(mesh.kind), vtk_order);
    }
    output.write("\n");
    write_fields(output, "POINT_DATA", mesh.point_fields);
    write_fields(output, "CELL_DATA", mesh.cell_fields);
    output.commit();
}

void write_vtk_grid(const std::filesystem::path& path, Index side, double spacing,
                    const VtkField& field) {
    OutputFile output(path);
    output.write(fmt::format(
        "{0}DATASET STRUCTURED_POINTS\nDIMENSIONS {1} {1} 1\nORIGIN {2} {2} 0\nSPACING {2} {2} 1\n",
        header, side, spacing));
    write_fields(output, "POINT_DATA", {&field, 1});
    output.commit();
}

}  // namespace wavelane::io
