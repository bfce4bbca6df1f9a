// The fields as a user sees them: arrays, moments, VTK files and pictures.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "amr/fields.hpp"
#include "device/capacity.hpp"
#include "io/png.hpp"
#include "io/vtk.hpp"
#include "wavelane/error.hpp"

namespace wavelane {
namespace {

using Triple = std::array<int, 3>;

/// Calls `visit(place)` for the places of a grid, with z running fastest.
template <class Visit>
void for_each_cell(const Triple& sides, const Visit& visit) {
    for (int x = 0; x < sides[0]; ++x) {
        for (int y = 0; y < sides[1]; ++y) {
            for (int z = 0; z < sides[2]; ++z) {
                visit(Triple{x, y, z});
            }
        }
    }
}

std::vector<double> download(const amr::State& state, int variable) {
    if (variable < 0 || variable >= state.options.num_vars) {
        throw InputError(fmt::format("there is no variable {}; they are numbered from 0 to {}.",
                                     variable, state.options.num_vars - 1));
    }
    return state.fields.download(variable);
}

/// Each block has points of its own, since blocks of different levels do not share all of theirs.
void add_hexahedra(const amr::Box& box, const Triple& cells, std::vector<double>& points,
                   std::vector<Index>& corners) {
    constexpr std::array<Triple, 8> vtk_order{
        {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}}};
    const Triple sides{cells[0] + 1, cells[1] + 1, cells[2] + 1};
    const auto first = static_cast<Index>(points.size() / 3);
    for_each_cell(sides, [&](const Triple& point) {
        for (int axis = 0; axis < 3; ++axis) {
            points.push_back(
                std::lerp(box.low[axis], box.high[axis], 1.0 * point[axis] / cells[axis]));
        }
    });
    for_each_cell(cells, [&](const Triple& cell) {
        for (const auto& [x, y, z] : vtk_order) {
            corners.push_back(first + ((cell[0] + x) * sides[1] + cell[1] + y) * sides[2] +
                              cell[2] + z);
        }
    });
}

/// The amount per volume at each pixel of a slice, and the pixels on the outlines of blocks.
class Raster {
public:
    static constexpr int side = 1024;

    Raster(const Triple& cells, const AmrSlice& slice) : cells_(cells), slice_(slice) {}

    void add(const amr::Box& box, const amr::BlockShape& shape, const double* values) {
        const int normal = slice_.axis;
        const int u = kernels::amr::u_axis(normal);
        const int v = kernels::amr::v_axis(normal);
        const double depth = slice_.position;
        if (depth < box.low[normal] || (depth >= box.high[normal] && box.high[normal] < 1)) {
            return;
        }
        const auto place = [&](int axis, double position) {
            const double share = (position - box.low[axis]) / (box.high[axis] - box.low[axis]);
            return shape.axis(axis).at(
                std::clamp(static_cast<int>(share * cells_[axis]), 0, cells_[axis] - 1));
        };
        const auto pixel = [](double at) { return static_cast<int>(std::lround(at * side)); };
        double volume = 1.0 / shape.cells();
        for (int axis = 0; axis < 3; ++axis) {
            volume *= box.high[axis] - box.low[axis];
        }
        for (int row = pixel(box.low[v]); row < pixel(box.high[v]); ++row) {
            for (int column = pixel(box.low[u]); column < pixel(box.high[u]); ++column) {
                const int cell = place(normal, depth) + place(u, (column + 0.5) / side) +
                                 place(v, (row + 0.5) / side);
                densities_[row * side + column] = values[cell] / volume;
                outline_[row * side + column] = row == pixel(box.low[v]) || row == side - 1 ||
                                                column == pixel(box.low[u]) || column == side - 1;
            }
        }
    }

    [[nodiscard]] io::Picture picture() const {
        constexpr io::Colour line_colour{120, 190, 220};
        const auto [least, most] = std::ranges::minmax(densities_);
        io::Picture picture(side, side, line_colour);
        for (int pixel = 0; pixel < side * side; ++pixel) {
            if (!outline_[pixel]) {
                picture.at(pixel % side, pixel / side) = io::heat_colour(
                    most > least ? (densities_[pixel] - least) / (most - least) : 0);
            }
        }
        return picture;
    }

private:
    Triple cells_;
    AmrSlice slice_;
    std::vector<double> densities_ = std::vector<double>(side * side);
    std::vector<bool> outline_ = std::vector<bool>(side * side);
};

}  // namespace

AmrFields::AmrFields(std::shared_ptr<const amr::State> state) : state_(std::move(state)) {}

std::span<const AmrBlock> AmrFields::blocks() const {
    return state_->mesh.blocks();
}

std::vector<double> AmrFields::values(int variable) const {
    const amr::BlockShape& shape = state_->mesh.shape();
    std::vector<double> values = download(*state_, variable);
    std::vector<double> tile;
    for (auto next = values.begin(); next != values.end();) {
        tile.assign(next, next + shape.cells());
        for_each_cell(state_->options.cells, [&](const Triple& cell) {
            *next++ = tile[shape.at(cell[0], cell[1], cell[2])];
        });
    }
    return values;
}

std::array<double, 5> AmrFields::moments(int variable) const {
    const Triple& cells = state_->options.cells;
    const std::vector<double> all = values(variable);
    const double* next = all.data();
    std::array<double, 5> totals{};
    for (const AmrBlock& block : blocks()) {
        // Each block has sums of its own, about its corner and in cells, which keeps rounding
        // small.
        std::array<double, 5> sums{};
        for_each_cell(cells, [&](const Triple& cell) {
            const double value = *next++;
            sums[0] += value;
            sums[1] += value * value;
            for (int axis = 0; axis < 3; ++axis) {
                sums[2 + axis] += value * (cell[axis] + 0.5);
            }
        });
        const amr::Box box = state_->mesh.box(block);
        totals[0] += sums[0];
        totals[1] += sums[1];
        for (int axis = 0; axis < 3; ++axis) {
            const double width = (box.high[axis] - box.low[axis]) / cells[axis];
            totals[2 + axis] += sums[0] * box.low[axis] + sums[2 + axis] * width;
        }
    }
    return totals;
}

void AmrFields::write_vtk(const std::string& path, std::optional<int> variable) const {
    const Triple& sides = state_->options.cells;
    const int per_block = state_->mesh.shape().cells();
    const int count = variable ? 1 : state_->options.num_vars;
    const double cells = 1.0 * per_block * state_->mesh.size();
    const double corner_points =
        (sides[0] + 1.0) * (sides[1] + 1) * (sides[2] + 1) * state_->mesh.size();
    if (9 * cells > std::numeric_limits<Index>::max()) {
        throw OutputError(fmt::format(
            "{}: {:.0f} cells are too many for a VTK file. Write a PNG slice.", path, cells));
    }
    device::require_host_memory(8 * (cells * (count + 6.0) + 3 * corner_points), "The VTK file",
                                "Write a single variable.");

    std::vector<double> points;
    std::vector<Index> corners;
    std::vector<std::vector<double>> arrays(2);
    for (Index number = 0; number < state_->mesh.size(); ++number) {
        const AmrBlock& block = blocks()[number];
        add_hexahedra(state_->mesh.box(block), sides, points, corners);
        arrays[0].insert(arrays[0].end(), per_block, number);
        arrays[1].insert(arrays[1].end(), per_block, block.level);
    }
    io::VtkMesh mesh{points, io::CellKind::hexahedron, corners};
    mesh.cell_fields = {{"block", arrays[0]}, {"level", arrays[1]}};
    for (int written = 0; written < count; ++written) {
        const int number = variable.value_or(written);
        mesh.cell_fields.push_back(
            {fmt::format("variable_{}", number), arrays.emplace_back(values(number))});
    }
    io::write_vtk(path, mesh);
}

void AmrFields::write_png(const std::string& path, const AmrSlice& slice) const {
    if (slice.axis < 0 || slice.axis > 2 || !(slice.position >= 0 && slice.position <= 1)) {
        throw InputError(
            fmt::format("there is no slice at {} on axis {}; the axes are 0, 1 and 2, and the "
                        "cube spans 0 to 1.",
                        slice.position, slice.axis));
    }
    const amr::BlockShape& shape = state_->mesh.shape();
    const std::vector<double> values = download(*state_, slice.variable);
    Raster raster(state_->options.cells, slice);
    for (Index number = 0; number < state_->mesh.size(); ++number) {
        raster.add(state_->mesh.box(blocks()[number]), shape,
                   &values[Offset{number} * shape.cells()]);
    }
    io::write_png(path, raster.picture());
}

}  // namespace wavelane
