#pragma once

#include <memory>

#include "linalg/floating_parts.hpp"
#include "linalg/scaled_matrix.hpp"
#include "linalg/scaling.hpp"
#include "solver/stored_equations.hpp"
#include "solver/structure/structure.hpp"

namespace wavelane::solver {

/// What the options of a solve leave free to change.
struct Freedoms {
    bool numbering = true;
    bool values = true;       ///< False where coarse levels were made for the values as they are.
    bool units = true;        ///< False where vectors were given in the caller's units.
    bool block_units = true;  ///< Likewise for one unit to a block, which only a null space minds.
    linalg::Field field = linalg::Field::real;  ///< A complex matrix must stay one.
};

/// A caller's stored matrix, and the one that the methods work on: without the rows that fix a
/// value, with one sign, scaled, and regular where its null space is known. All calls are
/// collective.
class PreparedMatrix final : public StoredEquations {
public:
    /// Throws as SystemMatrix does. `scale` and then one of the two calls after it must follow, and
    /// again after new values.
    PreparedMatrix(const linalg::Context& context, const CsrView& matrix,
                   const Freedoms& freedoms = {}, StructureHints hints = {},
                   const linalg::IndexMap* map = nullptr, std::string_view name = "the matrix");

    void update_values(std::span<const double> values) { matrix_.update_values(values); }
    /// From now on the values stay as they are.
    void forbid_scaling() { freedoms_.values = false; }

    void scale();
    /// Takes vectors that the given matrix annihilates. They must stay until the next `scale`.
    void take_nullspace(const linalg::Nullspace& nullspace);
    /// Looks for floating parts if all rows add up to zero, or if there were such parts before. In
    /// a saddle point it looks for a pressure that is fixed only up to a constant.
    void find_obvious_nullspace();
    /// Where only some rows add up to zero, the search costs too much to be made without a cause.
    /// Returns whether it was made now and found parts, which changes `prepared()`.
    bool look_for_floating_parts();

    [[nodiscard]] const linalg::SystemMatrix& given() const { return matrix_.given(); }
    [[nodiscard]] const linalg::SystemMatrix& prepared() const { return matrix_.copy(); }
    [[nodiscard]] linalg::Field field() const { return freedoms_.field; }
    [[nodiscard]] const linalg::Scaling& scaling() const { return scaling_; }
    [[nodiscard]] const Structure& structure() const { return structure_; }
    [[nodiscard]] bool has_free_pressure() const { return free_pressure_.has_value(); }
    [[nodiscard]] krylov::Preparation preparation() const override;
    /// The parts that were found, which are zero where a null space was given.
    [[nodiscard]] GlobalIndex floating_parts() const {
        return floating_ ? floating_->dimension() : 0;
    }
    /// Whether `prepared()` is symmetric in its small entries too, as far as they were looked at.
    [[nodiscard]] bool symmetric_throughout() const {
        return prepared().symmetric() && !scaling_.beyond_symmetry;
    }

    /// The pivot rows of a null space that could not be pinned.
    [[nodiscard]] std::vector<Index> unpinned_rows() const {
        return nullspace_ != nullptr && !pinned_ ? nullspace_->pivot_rows() : std::vector<Index>();
    }

    /// Scales and pins another matrix with the same rows as this one is.
    void prepare_alike(linalg::ScaledMatrix& other) const;

private:
    [[nodiscard]] linalg::DistributedRows given_rows() const override {
        return {given().scaled(), given().map()};
    }
    [[nodiscard]] kernels::Csr rows_on_builder(Inspection& /*inspection*/) const override {
        return given().for_setup();
    }
    [[nodiscard]] linalg::DistributedRows prepared_rows() const override {
        return {prepared().scaled(), given().map()};
    }
    [[nodiscard]] bool has_fixed_rows() const override { return scaling_.fixed_rows > 0; }

    void choose_scaling(bool seeks_symmetry);
    bool search_floating_parts();

    Freedoms freedoms_;
    linalg::ScaledMatrix matrix_;
    Structure structure_;
    linalg::Scaling scaling_;
    std::optional<linalg::SpannedNullspace> free_pressure_;
    std::unique_ptr<linalg::FloatingParts> floating_;
    const linalg::Nullspace* nullspace_ = nullptr;
    bool pinned_ = false;
    bool floated_ = false;   ///< With the values before.
    bool searched_ = false;  ///< For floating parts, since the last new values.
};

}  // namespace wavelane::solver
