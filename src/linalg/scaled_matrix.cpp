#include "linalg/scaled_matrix.hpp"

namespace wavelane::linalg {

void ScaledMatrix::restore() {
    copy_.reset();
    values_ = {};
}

void ScaledMatrix::scale(const double* weights, const double* units, double fixed_diagonal) {
    device::Executor& builder = context_.device.builder();
    const kernels::Csr csr = given_.for_setup();
    if (!copy_) {
        values_ = {builder, csr.nonzeros};
    }
    builder.launch(csr.rows,
                   kernels::FillScaled{csr, weights, units, fixed_diagonal, values_.data()});
    inspect_copy();
}

void ScaledMatrix::pin(const std::vector<Index>& rows) {
    device::Executor& builder = context_.device.builder();
    const kernels::Csr csr = given_.for_setup();
    if (!copy_) {
        values_ = {builder, csr.nonzeros};
        builder.copy(values_.data(), csr.values, csr.nonzeros);
    }
    if (!rows.empty()) {
        const Buffer<Index> listed(builder, rows);
        builder.launch(static_cast<Index>(rows.size()),
                       kernels::PinRows{csr, listed.data(), values_.data()});
        builder.wait();
    }
    inspect_copy();
}

void ScaledMatrix::inspect_copy() {
    const kernels::Csr csr = given_.for_setup();
    const auto entries = static_cast<std::size_t>(csr.nonzeros);
    // A pattern that a builder on the host reads may have been downloaded anew.
    if (copy_ && context_.comm.smallest(context_.device.traits().runs_setup)) {
        copy_->update_values({values_.data(), entries});
        return;
    }
    const CsrView view{{csr.offsets, static_cast<std::size_t>(csr.rows) + 1},
                       {csr.columns, entries},
                       {values_.data(), entries},
                       context_.device.holds(csr.offsets)};
    copy_.emplace(context_, view, false, &given_.map());
}

}  // namespace wavelane::linalg
