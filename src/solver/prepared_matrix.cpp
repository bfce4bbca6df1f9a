#include "solver/prepared_matrix.hpp"

#include <utility>

#include "linalg/ghost_values.hpp"

namespace wavelane::solver {
namespace {

/// Of the diagonal: a corner's is an eighth of an inner node's, and elements differ in size.
constexpr double range_in_one_material = 100;

}  // namespace

PreparedMatrix::PreparedMatrix(const linalg::Context& context, const CsrView& matrix,
                               const Freedoms& freedoms, StructureHints hints,
                               const linalg::IndexMap* map, std::string_view name)
    : StoredEquations(context, matrix.rows()),
      freedoms_(freedoms),
      matrix_(context, matrix, freedoms.numbering, map, name),
      structure_(context, matrix_.given(), std::move(hints)) {}

void PreparedMatrix::scale() {
    floated_ = std::exchange(floating_, nullptr) != nullptr;
    nullspace_ = nullptr;
    pinned_ = searched_ = false;
    free_pressure_.reset();
    structure_.find(given());
    // A search that failed is not repeated for new values: GMRES solves them all the same.
    const bool beyond_symmetry = std::exchange(scaling_, {}).beyond_symmetry;
    if (freedoms_.values) {
        choose_scaling(!beyond_symmetry && field() == linalg::Field::real);
    }
    if (scaling_.changes_matrix()) {
        matrix_.scale(scaling_.weights.data(), scaling_.units.data(), scaling_.fixed_diagonal);
    } else {
        scaling_ = {.beyond_symmetry = scaling_.beyond_symmetry};
        matrix_.restore();
    }
    structure_.settle(prepared(), scaling_);
    scaling_.weights.move_to(context().device);
    scaling_.units.move_to(context().device);
}

void PreparedMatrix::choose_scaling(bool seeks_symmetry) {
    const Multipliers* multipliers = structure_.multipliers();
    const bool by_blocks = multipliers != nullptr && multipliers->is_mirrored() &&
                           multipliers->kind != Multipliers::Kind::irregular;
    // Equilibration would spoil the symmetry of a block, or of a reservoir's pressure equation. A
    // symmetric solid of one material has nothing to gain.
    const Nodes* nodes = structure_.nodes();
    const kernels::WholeFindings& found = given().findings();
    const bool is_plain_solid =
        nodes != nullptr && nodes->has_translations && given().symmetric() &&
        given().diagonal_fault() == linalg::DiagonalFault::none &&
        found.largest_diagonal <= range_in_one_material * found.smallest_diagonal;
    const bool keeps_rows = by_blocks || is_plain_solid || (nodes != nullptr && nodes->suits_cpr());
    if (keeps_rows ? found.lone_rows > 0 : linalg::may_need_scaling(given())) {
        scaling_ = linalg::choose_scaling(
            context(), given(),
            {seeks_symmetry && !by_blocks, freedoms_.units && nodes == nullptr, field()});
    }
    if (by_blocks) {
        balance_blocks(context(), given(), *multipliers, freedoms_.block_units, scaling_);
    }
}

void PreparedMatrix::take_nullspace(const linalg::Nullspace& nullspace) {
    searched_ = true;
    nullspace_ = &nullspace;
    // A spring doubles a diagonal entry, so it needs one.
    pinned_ = freedoms_.values && prepared().zero_diagonals() == prepared().findings().empty_rows;
    if (pinned_) {
        matrix_.pin(nullspace.pivot_rows());
    }
}

void PreparedMatrix::find_obvious_nullspace() {
    if (const Multipliers* multipliers = structure_.multipliers()) {
        if (std::optional<Vectors> constant =
                constant_multiplier(context(), prepared(), *multipliers)) {
            take_nullspace(free_pressure_.emplace(context(), std::move(*constant), rows()));
            return;
        }
    }
    if (symmetric_throughout() &&
        (floated_ || prepared().findings().unbalanced_rows == scaling_.fixed_rows)) {
        search_floating_parts();
    }
}

bool PreparedMatrix::look_for_floating_parts() {
    return !searched_ && symmetric_throughout() &&
           prepared().findings().unbalanced_rows < total_rows() && search_floating_parts();
}

bool PreparedMatrix::search_floating_parts() {
    searched_ = true;
    floating_ = linalg::FloatingParts::of(context(), prepared());
    if (floating_) {
        take_nullspace(*floating_);
    }
    return floating_ != nullptr;
}

krylov::Preparation PreparedMatrix::preparation() const {
    const bool on_both_sides = floating_ || symmetric_throughout() ||
                               (free_pressure_ && structure_.multipliers()->is_exact_mirror());
    return {.scale = prepared().scaled().scale,
            .weights = scaling_.weights.data(),
            .units = scaling_.units.data(),
            .left_nullspace = on_both_sides ? nullspace_ : nullptr,
            .right_nullspace = nullspace_,
            .pinned = pinned_,
            .fields = structure_.fields(),
            .has_named_fields = structure_.given_fields() > 0,
            .symmetric = prepared().symmetric(),
            .symmetric_as_given =
                given().symmetric() || (prepared().symmetric() && !scaling_.scales_rows)};
}

void PreparedMatrix::prepare_alike(linalg::ScaledMatrix& other) const {
    device::Executor& builder = context().device.builder();
    const linalg::IndexMap& map = other.given().map();
    const auto over_its_ghosts = [&](const linalg::Buffer<double>& vector) {
        linalg::Buffer<double> copy(builder, Offset{rows()} + map.pattern.ghosts);
        context().device.copy(copy.data(), vector.data(), rows());
        context().device.wait();
        linalg::fetch_ghosts(builder, map, copy.data());
        return copy;
    };
    if (scaling_.changes_matrix()) {
        other.scale(over_its_ghosts(scaling_.weights).data(),
                    over_its_ghosts(scaling_.units).data(), scaling_.fixed_diagonal);
    } else {
        other.restore();
    }
    if (nullspace_ != nullptr && freedoms_.values) {
        other.pin(nullspace_->pivot_rows());
    }
}

}  // namespace wavelane::solver
