// Conduction on a user's mesh: from values by group to a system, and its steps.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "device/stopwatch.hpp"
#include "heat/elements.hpp"
#include "heat/stepping.hpp"
#include "io/text.hpp"
#include "wavelane/error.hpp"

namespace wavelane {
namespace {

std::string describe(const MeshGroup& group) {
    return fmt::format("{}{} ({}D)", group.tag,
                       group.name.empty() ? "" : fmt::format(" {}", io::quote(group.name)),
                       group.dimension);
}

/// By exact name, else by name in any letter case, else by tag. Gmsh counts tags for each dimension
/// apart, so one tag may mean several groups.
const MeshGroup& find_group(const Mesh& mesh, const std::string& wanted, bool of_cells) {
    const std::array<std::function<bool(const MeshGroup&)>, 3> rules{
        [&](const MeshGroup& group) { return group.name == wanted; },
        [&](const MeshGroup& group) {
            return io::lower_case(group.name) == io::lower_case(wanted);
        },
        [&](const MeshGroup& group) { return std::to_string(group.tag) == wanted; }};
    std::vector<std::string> choices;
    for (const auto& matches : rules) {
        const MeshGroup* found = nullptr;
        std::vector<std::string> meanings;
        choices.clear();
        for (const MeshGroup& group : mesh.groups) {
            if (!(of_cells ? group.cells : group.nodes).empty()) {
                choices.push_back(describe(group));
                if (matches(group)) {
                    found = &group;
                    meanings.push_back(choices.back());
                }
            }
        }
        if (meanings.size() > 1) {
            throw InputError(
                fmt::format("group {} could be {}; give the groups different names or tags",
                            io::quote(wanted), fmt::join(meanings, " or ")));
        }
        if (found != nullptr) {
            return *found;
        }
    }
    constexpr std::size_t most_shown = 40;
    choices.resize(std::min(choices.size(), most_shown));
    throw InputError(fmt::format(
        "the mesh has no physical group {}{}; {}", io::quote(wanted), of_cells ? " of cells" : "",
        choices.empty() ? "define one in Gmsh"
                        : fmt::format("it has {}", fmt::join(choices, ", "))));
}

/// Once any value is given, every cell needs one: a forgotten material must not pass as 1.
std::vector<double> by_cell(const Mesh& mesh, const std::vector<GroupValue>& given,
                            std::string_view what) {
    std::vector<double> values(mesh.cells(), given.empty() ? 1 : 0);
    for (const auto& [group, value] : given) {
        heat::require_positive(value, fmt::format("the {}", what));
        if (group.empty()) {
            std::ranges::fill(values, value);
        }
    }
    for (const auto& [group, value] : given) {
        if (!group.empty()) {
            for (const Index cell : find_group(mesh, group, true).cells) {
                values[cell] = value;
            }
        }
    }
    if (const auto missing = std::ranges::count(values, 0); missing > 0) {
        const auto lacking = std::ranges::find_if(mesh.groups, [&](const MeshGroup& group) {
            return std::ranges::any_of(group.cells, [&](Index cell) { return values[cell] == 0; });
        });
        throw InputError(fmt::format(
            "{} cells{} have no {}; give one for every group, or one without a group for the rest",
            missing,
            lacking != mesh.groups.end() ? ", in group " + describe(*lacking) + " among others,"
                                         : "",
            what));
    }
    return values;
}

void require_finite(double temperature) {
    if (!std::isfinite(temperature)) {
        throw InputError(fmt::format("a temperature is {}; give a finite number", temperature));
    }
}

/// Gmsh saves only the elements of physical groups, so a forgotten volume leaves its skin.
bool is_curved_surface(const Mesh& mesh) {
    const auto varies = [&mesh](int axis) {
        const double first = heat::point_of(mesh, mesh.corners[0])[axis];
        return std::ranges::any_of(
            mesh.corners, [&](Index node) { return heat::point_of(mesh, node)[axis] != first; });
    };
    return mesh.dimension == 2 && varies(2) && varies(1) && varies(0);
}

}  // namespace

HeatResult solve_heat(const Device& device, const Mesh& mesh, const Conduction& conduction,
                      const HeatOptions& options) {
    constexpr int default_implicit_steps = 100;
    const device::Stopwatch setup;
    heat::check_mesh(mesh);
    heat::require_positive(conduction.end_time, "the end time");
    heat::require_initial(conduction.initial, mesh.nodes(), "node");
    require_finite(conduction.initial_temperature);

    HeatResult result{.field = {conduction.initial.begin(), conduction.initial.end()}};
    result.field.resize(mesh.nodes(), conduction.initial_temperature);
    heat::LumpedSystem system =
        heat::assemble(mesh, by_cell(mesh, conduction.conductivity, "conductivity"),
                       by_cell(mesh, conduction.capacity, "heat capacity"));
    for (const auto& [group, temperature] : conduction.fixed) {
        require_finite(temperature);
        if (group.empty()) {
            throw InputError("a fixed temperature needs a group; give its name or tag");
        }
        for (const Index node : find_group(mesh, group, false).nodes) {
            result.field[node] = temperature;
            system.mass[node] = 0;
        }
    }
    if (is_curved_surface(mesh)) {
        heat::warn(options,
                   "the mesh is a surface in space, and heat flows only along it. If a solid was "
                   "meant, put its volume in a physical group.");
    }

    result.stable_steps = heat::steps_within(conduction.end_time, system.longest_stable_step());
    result.steps =
        heat::steps_or(options, options.implicit ? default_implicit_steps : result.stable_steps);
    result.step_length = conduction.end_time / result.steps;
    if (!options.implicit && result.steps < result.stable_steps) {
        heat::warn(options, fmt::format("a step of {:.4g} is above the stability limit that this "
                                        "mesh guarantees, so errors may grow with every step. {} "
                                        "steps would be stable; so would implicit ones.",
                                        result.step_length, result.stable_steps));
    }
    result.setup_seconds = setup.seconds();
    heat::run_matrix_steps(device, std::move(system), options, result);
    return result;
}

}  // namespace wavelane
