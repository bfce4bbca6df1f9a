#include "solver/prepared_matrix.hpp"

#include <utility>

#include "linalg/ghost_values.hpp"

namespace wavelane::solver {

PreparedMatrix::PreparedMatrix(const linalg::Context& context, const CsrView& matrix,
                               const Freedoms& freedoms, const linalg::IndexMap* map,
                               std::string_view name)
    : StoredEquations(context, matrix.rows()),
      freedoms_(freedoms),
      matrix_(context, matrix, freedoms.numbering, map, name) {}

void PreparedMatrix::scale() {
    floated_ = std::exchange(floating_, nullptr) != nullptr;
    nullspace_ = nullptr;
    pinned_ = searched_ = false;
    // A search that failed is not repeated for new values: GMRES solves them all the same.
    const bool beyond_symmetry = std::exchange(scaling_, {}).beyond_symmetry;
    if (freedoms_.values && linalg::may_need_scaling(given())) {
        scaling_ = linalg::choose_scaling(
            context(), given(),
            {!beyond_symmetry && field() == linalg::Field::real, freedoms_.units, field()});
    }
    if (!scaling_.changes_matrix()) {
        scaling_ = {.beyond_symmetry = scaling_.beyond_symmetry};
        matrix_.restore();
        return;
    }
    matrix_.scale(scaling_.weights.data(), scaling_.units.data(), scaling_.fixed_diagonal);
    scaling_.weights.move_to(context().device);
    scaling_.units.move_to(context().device);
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
    return {.scale = prepared().scaled().scale,
            .weights = scaling_.weights.data(),
            .units = scaling_.units.data(),
            .left_nullspace = floating_ || symmetric_throughout() ? nullspace_ : nullptr,
            .right_nullspace = nullspace_,
            .pinned = pinned_};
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
