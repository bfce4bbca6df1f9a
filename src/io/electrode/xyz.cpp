// XYZ trajectories, plain or extended: a count, a comment, and a line for each atom.

#include "io/electrode/frame.hpp"

namespace wavelane::io {
namespace {

struct XyzColumns {
    std::size_t count = 4;
    std::size_t position = 1;
    std::optional<std::size_t> id;
    std::optional<std::size_t> species = 0;
    std::optional<std::size_t> charge;
};

/// The value of `key=value` or `key="several values"` in a comment in lower case.
std::optional<std::string_view> value_of(std::string_view key, std::string_view comment) {
    for (std::size_t found = comment.find(key); found != std::string_view::npos;
         found = comment.find(key, found + 1)) {
        std::string_view rest = trimmed(comment.substr(found + key.size()));
        if ((found > 0 && !is_blank(comment[found - 1])) || !rest.starts_with('=')) {
            continue;
        }
        rest = trimmed(rest.substr(1));
        if (rest.starts_with('"')) {
            return rest.substr(1, rest.find('"', 1) - 1);
        }
        return take_word(rest);
    }
    return std::nullopt;
}

void check_lattice(const WordLines& lines, const FrameBuilder& frame, std::string_view lattice) {
    std::array<double, 9> vectors{};
    for (double& value : vectors) {
        value = finite_value(lines, take_word(lattice));
    }
    for (std::size_t place = 0; place < vectors.size(); ++place) {
        // A cell that was made from angles has entries like cos(90°), which is not quite 0.
        if (place % 4 != 0 && std::abs(vectors[place]) > 1e-12 * std::abs(vectors[0])) {
            lines.fail("the lattice is triclinic", triclinic_remedy);
        }
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        frame.check_edge(axis, vectors[4 * axis]);
    }
}

/// `properties` is like "species:s:1:pos:r:3".
XyzColumns columns_of(const WordLines& lines, std::string properties) {
    constexpr std::int64_t widest = 1000;
    std::ranges::replace(properties, ':', ' ');
    XyzColumns columns{.count = 0, .species = std::nullopt};
    bool has_position = false;
    for (std::string_view rest = properties; !rest.empty();) {
        const std::string_view name = take_word(rest);
        take_word(rest);
        const std::int64_t width =
            whole_number(lines, take_word(rest), "width of a property", 1, widest);
        if (name == "pos" && width == 3) {
            columns.position = columns.count;
            has_position = true;
        } else if (name == "id") {
            columns.id = columns.count;
        } else if (name == "species") {
            columns.species = columns.count;
        } else if (name == "charge") {
            columns.charge = columns.count;
        }
        columns.count += width;
    }
    if (!has_position) {
        lines.fail("the properties have no positions", "add 'pos:R:3' to them");
    }
    return columns;
}

}  // namespace

void read_xyz_frame(WordLines& lines, FrameBuilder& frame) {
    if (lines.size() != 1) {
        lines.fail(fmt::format("{} stands where a frame should start", quote(lines.text())),
                   frame.frames() == 0 ? "give a LAMMPS text dump or an XYZ file"
                                       : "check the count of atoms in the frame before");
    }
    const std::int64_t count = lines.integer(0, "count of atoms", 0, max_atoms);
    frame.begin(count);

    lines.next_raw();
    const std::string comment = lower_case(lines.text());
    frame.set_step(step_in(comment, frame.frames() - 1));
    if (const auto lattice = value_of("lattice", comment)) {
        check_lattice(lines, frame, *lattice);
    }
    const auto properties = value_of("properties", comment);
    const XyzColumns columns =
        properties ? columns_of(lines, std::string(*properties)) : XyzColumns{};

    for (std::int64_t row = 0; row < count; ++row) {
        continue_frame(lines, columns.count);
        frame.add(columns.id ? std::optional(lines.integer(*columns.id, "id", 1, max_label))
                             : std::nullopt,
                  lines.triple(columns.position),
                  columns.charge ? std::optional(lines.real(*columns.charge)) : std::nullopt);
        if (columns.species && !columns.id) {
            frame.check_name(lines.keyword(*columns.species));
        }
    }
}

}  // namespace wavelane::io
