#include "sparse/prepared_system.hpp"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "sparse/ghost_values.hpp"

namespace wavelane::sparse {

PreparedSystem::PreparedSystem(const Context& context, const CsrView& matrix,
                               const Freedoms& freedoms, const Sharing* sharing)
    : context_(context), freedoms_(freedoms), given_(context, matrix, freedoms.numbering, sharing) {
    prepare();
}

bool PreparedSystem::update_values(std::span<const double> values) {
    given_.update_values(values);
    return prepare();
}

bool PreparedSystem::prepare() {
    const bool floated = std::exchange(floating_, nullptr) != nullptr;
    // A search that failed is not repeated for new values: GMRES solves them all the same.
    const bool beyond_symmetry = std::exchange(scaling_, {}).beyond_symmetry;
    if (freedoms_.values && may_need_scaling(given_)) {
        scaling_ = choose_scaling(context_, given_, {!beyond_symmetry, freedoms_.units});
    }
    bool same = !prepared_;
    if (scaling_.changes_matrix()) {
        const kernels::Csr csr = given_.for_setup();
        if (values_.size() == 0) {
            values_ = {context_.device.builder(), csr.nonzeros};
        }
        context_.device.builder().launch(
            csr.rows, kernels::FillScaled{csr, scaling_.weights.data(), scaling_.units.data(),
                                          scaling_.fixed_diagonal, values_.data()});
        scaling_.weights.move_to(context_.device);
        scaling_.units.move_to(context_.device);
        same = take_values();
    } else {
        scaling_ = {.beyond_symmetry = scaling_.beyond_symmetry};
    }

    searched_ = false;
    const SystemMatrix& scaled = scaling_.changes_matrix() ? *prepared_ : given_;
    if (scaled.symmetric() &&
        (floated || scaled.findings().unbalanced_rows == scaling_.fixed_rows)) {
        searched_ = true;
        floating_ = FloatingParts::of(context_, scaled);
    }
    if (floating_ && freedoms_.values) {
        pin_floating_parts();
        return take_values() && (same || !scaling_.changes_matrix());
    }
    if (!scaling_.changes_matrix()) {
        prepared_.reset();
        values_ = {};
    }
    return same;
}

bool PreparedSystem::take_values() {
    const kernels::Csr csr = given_.for_setup();
    const auto entries = static_cast<std::size_t>(csr.nonzeros);
    // A pattern that a builder on the host reads may have been downloaded anew.
    if (prepared_ && context_.comm.smallest(context_.device.traits().runs_setup)) {
        prepared_->update_values({values_.data(), entries});
        return true;
    }
    const CsrView view{{csr.offsets, static_cast<std::size_t>(csr.rows) + 1},
                       {csr.columns, entries},
                       {values_.data(), entries},
                       context_.device.holds(csr.offsets)};
    prepared_.emplace(context_, view, false, &given_.sharing());
    return false;
}

/// A spring on one row of a part makes it regular. For a consistent right-hand side the spring
/// carries no force, so the solution is one of the singular system's.
void PreparedSystem::pin_floating_parts() {
    device::Executor& builder = context_.device.builder();
    const kernels::Csr csr = given_.for_setup();
    if (!scaling_.changes_matrix()) {
        if (values_.size() == 0) {
            values_ = {builder, csr.nonzeros};
        }
        builder.copy(values_.data(), csr.values, csr.nonzeros);
    }
    if (const Buffer<Index> rows(builder, floating_->first_rows()); rows.size() > 0) {
        builder.launch(static_cast<Index>(rows.size()),
                       kernels::PinRows{csr, rows.data(), values_.data()});
        builder.wait();
    }
}

bool PreparedSystem::look_for_floating_parts() {
    if (std::exchange(searched_, true) || !matrix().symmetric() ||
        matrix().findings().unbalanced_rows == given_.total_rows()) {
        return false;
    }
    floating_ = FloatingParts::of(context_, matrix());
    if (floating_ && freedoms_.values) {
        pin_floating_parts();
        take_values();
    }
    return floating_ != nullptr;
}

std::string PreparedSystem::describe() const {
    std::vector<std::string> steps;
    if (const GlobalIndex rows = scaling_.fixed_rows; rows > 0) {
        steps.push_back(rows == 1 ? "a row that fixes a value was taken out"
                                  : fmt::format("{} rows that fix a value were taken out", rows));
    }
    if (scaling_.flips_signs) {
        steps.emplace_back("the rows were given one sign");
    }
    if (scaling_.scales_rows || scaling_.scales_columns) {
        steps.emplace_back(scaling_.scales_columns ? "the rows and columns were scaled"
                                                   : "the rows were scaled");
    }
    if (floating_) {
        steps.push_back(
            floating_->count() == 1
                ? "one part is fixed only up to a constant"
                : fmt::format("{} parts are each fixed only up to a constant", floating_->count()));
    }
    return fmt::format("{}", fmt::join(steps, "; "));
}

void PreparedSystem::relax_fixed_rows(const double* b, double* x) const {
    // The second sweep settles the couplings among these rows.
    for (int sweep = 0; sweep < 2 && scaling_.fixed_rows > 0; ++sweep) {
        const Buffer<double> old = copy_with_ghosts(context_.device, given_.sharing(), x);
        context_.device.launch(given_.rows(),
                               kernels::RelaxFixedRows{given_.scaled(), units(), b, old.data(), x});
    }
}

void PreparedSystem::correct(const double* b, const double* x, double rhs_scale,
                             double* solution) const {
    if (floating_) {
        floating_->remove_means(solution);
    }
    context_.device.launch(given_.rows(), kernels::AddScaled{x, matrix().scaled().scale,
                                                             1 / rhs_scale, solution, units()});
    relax_fixed_rows(b, solution);
}

}  // namespace wavelane::sparse
