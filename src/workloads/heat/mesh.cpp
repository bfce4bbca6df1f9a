// Conduction on a user's mesh: from values by group to a system, and its steps.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "comm/agreement.hpp"
#include "device/stopwatch.hpp"
#include "io/text.hpp"
#include "wavelane/error.hpp"
#include "workloads/heat/elements.hpp"
#include "workloads/heat/partition.hpp"
#include "workloads/heat/stepping.hpp"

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
        choices.empty()
            ? "define one in Gmsh, and in format 2.2 leave SaveAll off, which drops them"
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
            lacking != mesh.groups.end() ? ", such as those of group " + describe(*lacking) + ","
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

/// The sets of cells that are joined through nodes.
Index count_pieces(const Mesh& mesh) {
    constexpr Index unused = -1;
    std::vector<Index> parents(mesh.nodes(), unused);
    Index pieces = 0;
    const auto root = [&](Index node) {
        if (parents[node] == unused) {
            parents[node] = node;
            ++pieces;
        }
        while (parents[node] != node) {
            node = parents[node] = parents[parents[node]];
        }
        return node;
    };
    for (Index cell = 0; cell < mesh.cells(); ++cell) {
        const std::span<const Index> corners = heat::corners_of(mesh, cell);
        const Index first = root(corners[0]);
        for (const Index node : corners) {
            if (const Index other = root(node); other != first) {
                parents[other] = first;
                --pieces;
            }
        }
    }
    return pieces;
}

void warn_of_likely_mistakes(const Mesh& mesh, const HeatOptions& options) {
    if (is_curved_surface(mesh)) {
        heat::warn(options,
                   "the mesh is a surface in space, and heat flows only along it. If a solid was "
                   "meant, put its volume in a physical group.");
    }
    if (const Index pieces = count_pieces(mesh); pieces > 1) {
        heat::warn(
            options,
            fmt::format("the mesh is in {} pieces, and no heat passes between them. If they should "
                        "touch, fuse them in Gmsh with Coherence or BooleanFragments.",
                        pieces));
    }
}

/// Checks and assembles the problem, and gives `result` its initial field and its steps.
heat::LumpedSystem prepare(const Mesh& mesh, const Conduction& conduction,
                           const HeatOptions& options, HeatResult& result) {
    constexpr int default_implicit_steps = 100;
    constexpr int many_steps = 1'000'000;
    heat::check_mesh(mesh);
    heat::require_positive(conduction.end_time, "the end time");
    if (!conduction.initial.empty()) {
        heat::require_initial(conduction.initial, mesh.nodes(), "node");
    }
    require_finite(conduction.initial_temperature);

    result.field.assign(conduction.initial.begin(), conduction.initial.end());
    result.field.resize(mesh.nodes(), conduction.initial_temperature);
    heat::LumpedSystem system =
        heat::assemble(mesh, by_cell(mesh, conduction.conductivity, "conductivity"),
                       by_cell(mesh, conduction.capacity, "heat capacity"));
    const std::vector<double> in_cells = system.mass;
    for (const auto& [group, temperature] : conduction.fixed) {
        require_finite(temperature);
        if (group.empty()) {
            throw InputError("a fixed temperature needs a group; give its name or tag");
        }
        const MeshGroup& found = find_group(mesh, group, false);
        if (std::ranges::none_of(found.nodes, [&](Index node) { return in_cells[node] > 0; })) {
            throw InputError(
                fmt::format("group {} touches no cell; embed it in the body, or put the surface or "
                            "volume beside it in a physical group",
                            describe(found)));
        }
        for (const Index node : found.nodes) {
            result.field[node] = temperature;
            system.mass[node] = 0;
        }
    }
    warn_of_likely_mistakes(mesh, options);

    result.stable_steps = heat::steps_within(conduction.end_time, system.longest_stable_step());
    // At the limit itself, the roughest mode would flip its sign at each step and never decay.
    const std::int64_t damping_steps =
        2 * std::min<std::int64_t>(result.stable_steps, INT64_MAX / 2);
    result.steps =
        heat::steps_or(options, options.implicit ? default_implicit_steps : damping_steps);
    if (options.steps == 0 && result.steps > many_steps) {
        heat::warn(options,
                   fmt::format("this takes {} explicit steps; implicit ones would be quicker.",
                               result.steps));
    }
    result.step_length = conduction.end_time / result.steps;
    if (!options.implicit && result.steps < result.stable_steps) {
        heat::warn(options, fmt::format("a step of {:.4g} is above the stability limit that this "
                                        "mesh guarantees, so errors may grow with every step; {}.",
                                        result.step_length, heat::stable_choice(result)));
    }
    return system;
}

}  // namespace

HeatResult solve_heat(const Device& device, const Mesh& mesh, const Conduction& conduction,
                      const HeatOptions& options) {
    const comm::Communicator& comm = comm::communicator_of(device.processes());
    const bool has_mesh = comm.rank() == 0;
    comm::require_same(comm, "their kind of step", {options.implicit ? 1.0 : 0});
    const device::Stopwatch setup;
    HeatResult result;
    heat::LumpedSystem system;
    comm.together([&] {
        if (has_mesh) {
            system = prepare(mesh, conduction, options, result);
        }
    });
    // The other ranks have zeros.
    result.steps = comm.largest(result.steps);
    result.step_length = comm.largest(result.step_length);
    result.stable_steps = comm.largest(result.stable_steps);
    heat::judge_stability(options, result);
    const heat::Partition partition(comm, mesh, options.reorder, system, result.field);
    result.setup_seconds = setup.seconds();

    heat::run_matrix_steps(device, std::move(system), options, result);
    partition.gather(result.field);
    heat::measure_field(
        comm, has_mesh ? heat::values_in_cells(mesh, result.field) : std::vector<double>(), result);
    return result;
}

}  // namespace wavelane
