// The text dumps of LAMMPS' styles atom and custom.

#include "io/electrode/frame.hpp"

namespace wavelane::io {
namespace {

struct DumpBounds {
    Position low{};
    std::array<double, 3> edges{};
};

struct DumpColumns {
    std::size_t count = 0;
    std::size_t id = 0;
    std::optional<std::size_t> charge;
    std::array<std::size_t, 3> position{};
    std::array<bool, 3> scaled{};  ///< To the box, from 0 to 1.
};

DumpBounds read_bounds(WordLines& lines, const FrameBuilder& frame) {
    const bool has_tilts = lines.keyword(3) == "xy";
    if (lines.keyword(3) == "abc") {
        lines.fail("the box is a general triclinic one", triclinic_remedy);
    }
    DumpBounds bounds;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        continue_frame(lines, 2);
        if (has_tilts && lines.real(2) != 0) {
            lines.fail("the box is triclinic", triclinic_remedy);
        }
        bounds.low[axis] = lines.real(0);
        bounds.edges[axis] = lines.real(1) - bounds.low[axis];
        // A tilt widens the bounds of earlier axes, and is the better explanation.
        if (!has_tilts) {
            frame.check_edge(axis, bounds.edges[axis]);
        }
    }
    for (std::size_t axis = 0; axis < 3 && has_tilts; ++axis) {
        frame.check_edge(axis, bounds.edges[axis]);
    }
    return bounds;
}

DumpColumns read_columns(const WordLines& lines) {
    constexpr std::size_t first = 2;  // After "ITEM: ATOMS".
    const auto column = [&lines](const std::string& name) -> std::optional<std::size_t> {
        for (std::size_t place = first; place < lines.size(); ++place) {
            if (lines.keyword(place) == name) {
                return place - first;
            }
        }
        return std::nullopt;
    };
    const auto missing = [&lines](const std::string& name) {
        lines.fail(fmt::format("there is no column '{}'", name),
                   "write the trajectory with 'dump ... custom ... id x y z'");
    };
    DumpColumns columns{.count = lines.size() - first, .charge = column("q")};
    const std::optional<std::size_t> id = column("id");
    if (!id) {
        missing("id");
    }
    columns.id = id.value_or(0);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::string name(1, "xyz"[axis]);
        std::optional<std::size_t> found;
        for (const char* form : {"", "u", "s", "su"}) {
            if (!found) {
                found = column(name + form);
                columns.scaled[axis] = form[0] == 's';
            }
        }
        if (!found) {
            missing(name);
        }
        columns.position[axis] = found.value_or(0);
    }
    return columns;
}

void read_atoms(WordLines& lines, FrameBuilder& frame, std::int64_t count,
                const DumpBounds& bounds) {
    const DumpColumns columns = read_columns(lines);
    for (std::int64_t row = 0; row < count; ++row) {
        continue_frame(lines);
        if (lines.word(0) == "ITEM:") {
            lines.fail(fmt::format("the frame ends after {} of its {} atoms", row, count),
                       "remove that frame, or stop before it");
        }
        if (lines.size() != columns.count) {
            lines.fail(fmt::format("this atom has {} columns, but the heading names {}",
                                   lines.size(), columns.count),
                       "correct the line or the heading");
        }
        Position position{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double value = lines.real(columns.position[axis]);
            position[axis] =
                columns.scaled[axis] ? bounds.low[axis] + value * bounds.edges[axis] : value;
        }
        frame.add(lines.integer(columns.id, "id", 1, max_label), position,
                  columns.charge ? std::optional(lines.real(*columns.charge)) : std::nullopt);
    }
}

}  // namespace

void read_dump_frame(WordLines& lines, FrameBuilder& frame) {
    std::optional<std::int64_t> count;
    std::optional<DumpBounds> bounds;
    frame.set_step(frame.frames());
    for (;; continue_frame(lines)) {
        if (lines.keyword(0) != "item:") {
            lines.fail(fmt::format("{} stands where an ITEM should", quote(lines.text())),
                       "check the count of atoms in the frame before");
        }
        const std::string item = lines.keyword(1);
        if (item == "atoms") {
            break;
        }
        if (item == "box") {
            bounds = read_bounds(lines, frame);
            continue;
        }
        continue_frame(lines);
        if (item == "timestep") {
            frame.set_step(lines.integer(0, "step", 0, max_label));
        } else if (item == "number" && !count) {
            count = lines.integer(0, "count of atoms", 0, max_atoms);
            frame.begin(*count);
        } else if (item == "units" && lines.keyword(0) != "real" && lines.keyword(0) != "metal") {
            lines.fail(fmt::format("the units are {}", quote(lines.word(0))),
                       "convert the file to 'real' or 'metal' units");
        }
    }
    if (!count || !bounds) {
        lines.fail(
            fmt::format("the frame has no 'ITEM: {}'", count ? "BOX BOUNDS" : "NUMBER OF ATOMS"),
            "write the dump with its headers");
    }
    read_atoms(lines, frame, *count, *bounds);
}

}  // namespace wavelane::io
