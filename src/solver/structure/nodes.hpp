#pragma once

#include <optional>

#include "amg/modes.hpp"
#include "kernels/fields/list.hpp"
#include "linalg/submatrix.hpp"
#include "linalg/system_matrix.hpp"
#include "solver/structure/hints.hpp"

namespace wavelane::solver {

/// Several unknowns that belong to one node of a mesh, or to one cell.
struct Nodes {
    kernels::NodeLayout layout;
    Index count = 0;  ///< This rank's. Some may lack components.
    /// Whether the rows and ghosts of all ranks stand node by node as they are.
    bool in_place = false;
    /// A shift of any one component changes nothing, as with the displacements of a solid.
    bool has_translations = false;
    /// Whether every component diffuses, so that multigrid suits them all.
    bool all_diffuse = false;
    std::optional<int> pressure;  ///< The component that CPR would solve for.
    Vectors points;               ///< Of each row, if coordinates were given in that way.

    /// What the layout may point to, on the builder.
    linalg::Buffer<Index> places;
    linalg::Buffer<Index> rows;

    [[nodiscard]] int block() const { return layout.block; }
    [[nodiscard]] bool suits_cpr() const { return pressure && !all_diffuse && !has_translations; }
    /// Each row's component, in an array of so many places.
    [[nodiscard]] linalg::Buffer<Index> components(device::Executor& builder, Index room) const;
    /// Collective. The rows node by node, with padding for the components that a node lacks.
    [[nodiscard]] linalg::Selection in_order(device::Executor& builder,
                                             const linalg::IndexMap& map) const;
    /// Collective. The near-null space in that order, which may be null if they are in place.
    [[nodiscard]] amg::HostModes modes(const linalg::Context& context,
                                       const linalg::Selection* order) const;
};

/// Collective. Tries the usual numberings on a sample of rows, and then looks for rows with the
/// same columns. Throws InputError if coordinates of nodes do not fit what it finds.
std::optional<Nodes> find_nodes(const linalg::Context& context, const linalg::SystemMatrix& matrix,
                                const StructureHints& hints);

/// Collective. Looks in the usual numberings for fields on one mesh that are too weakly coupled to
/// show as nodes, such as a trace species. One of them may then be far smaller than another.
std::optional<Nodes> find_species(const linalg::Context& context,
                                  const linalg::SystemMatrix& matrix);

}  // namespace wavelane::solver
