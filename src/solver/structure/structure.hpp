#pragma once

#include <optional>

#include "linalg/fields.hpp"
#include "solver/structure/multipliers.hpp"
#include "solver/structure/nodes.hpp"

namespace wavelane::solver {

/// What a matrix shows of the fields that it couples. A wrong finding costs time, since the
/// stopping test works on the caller's own equations. All calls are collective.
class Structure {
public:
    /// Throws InputError if the given fields do not fit the matrix.
    Structure(const linalg::Context& context, const linalg::SystemMatrix& given,
              StructureHints hints);

    /// Looks at the given matrix's present values. Nodes are sought only the first time, since
    /// they follow from the pattern.
    void find(const linalg::SystemMatrix& given);
    /// Settles the fields once the matrix is prepared. The scaling is still on the builder.
    void settle(const linalg::SystemMatrix& prepared, const linalg::Scaling& scaling);

    [[nodiscard]] const StructureHints& hints() const { return hints_; }
    /// At most one of these two is there.
    [[nodiscard]] const Multipliers* multipliers() const {
        return multipliers_ ? &*multipliers_ : nullptr;
    }
    [[nodiscard]] const Nodes* nodes() const {
        return nodes_ && !multipliers_ ? &*nodes_ : nullptr;
    }
    /// Weakly coupled fields, which count only in the stopping test.
    [[nodiscard]] const Nodes* species() const {
        return species_ && !multipliers_ ? &*species_ : nullptr;
    }
    /// Whether the unknowns of a node are fields of their own, as in the cells of a reservoir.
    [[nodiscard]] bool has_cells() const { return has_cells_; }
    /// Whether it is a symmetric solid of whose rotations nothing is known.
    [[nodiscard]] bool is_bare_solid() const {
        return nodes() != nullptr && nodes()->has_translations && !has_cells_ &&
               nodes()->points.empty() && !hints_.has_modes;
    }
    [[nodiscard]] int given_fields() const { return given_count_; }
    /// Null for a single field.
    [[nodiscard]] const linalg::Fields* fields() const { return fields_ ? &*fields_ : nullptr; }

private:
    linalg::Context context_;
    StructureHints hints_;
    std::vector<Index> given_fields_;  ///< From zero without gaps, in the matrix's own numbering.
    int given_count_ = 0;
    bool is_first_ = true;
    std::optional<Multipliers> multipliers_;
    std::optional<Nodes> nodes_;
    std::optional<Nodes> species_;
    bool has_cells_ = false;
    std::optional<linalg::Fields> fields_;
};

}  // namespace wavelane::solver
