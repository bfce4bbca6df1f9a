#pragma once

#include <optional>

#include "comm/halo.hpp"
#include "sparse/device_csr.hpp"
#include "sparse/sliced_matrix.hpp"

namespace wavelane::heat {

/// A rank's rows of a matrix on a device. Its columns are the rank's own and then its ghosts. The
/// rows before the first that needs a ghost are multiplied while those are on their way.
class SharedMatrix {
public:
    SharedMatrix(const sparse::Context& context, const CsrView& matrix,
                 std::span<const GlobalIndex> ghosts)
        : device_(context.device),
          rows_(matrix.rows()),
          columns_(rows_ + static_cast<Index>(ghosts.size())),
          inner_rows_(rows_),
          unused_dot_(device_, 1) {
        if (!context.comm.alone()) {
            const auto ownership = comm::Ownership::gathered(context.comm, rows_);
            halo_.emplace(device_, context.comm,
                          comm::HaloPattern::of(context.comm, ownership, ghosts));
            const auto ghost = std::ranges::find_if(
                matrix.columns, [this](Index column) { return column >= rows_; });
            const auto after =
                std::ranges::upper_bound(matrix.row_offsets, ghost - matrix.columns.begin());
            inner_rows_ = static_cast<Index>(after - matrix.row_offsets.begin()) - 1;
        }
        const auto uploaded = sparse::DeviceCsr::upload(device_.builder(), matrix);
        inner_ = slice(uploaded.view(), 0, inner_rows_, rows_);
        outer_ = slice(uploaded.view(), inner_rows_, rows_, columns_);
    }

    [[nodiscard]] Index columns() const { return columns_; }

    /// y = A x. The ghosts are fetched into x, which has room for them.
    void multiply(double* x, double* y) {
        if (halo_) {
            halo_->start(x, x + rows_);
        }
        if (inner_rows_ > 0) {
            device_.launch(kernels::Multiply<double>{inner_.view(), x, y, unused_dot_.data()});
        }
        if (halo_) {
            halo_->finish();
        }
        if (inner_rows_ < rows_) {
            device_.launch(
                kernels::Multiply<double>{outer_.view(), x, y + inner_rows_, unused_dot_.data()});
        }
    }

private:
    [[nodiscard]] sparse::SlicedMatrix<double> slice(kernels::Csr rows, Index first, Index end,
                                                     Index columns) const {
        if (first == end) {
            return {};
        }
        rows.offsets += first;
        rows.ends += first;
        rows.rows = end - first;
        auto sliced = sparse::to_sliced<double>(device_.builder(), rows, rows.rows, columns);
        sliced.move_to(device_);
        return sliced;
    }

    device::Executor& device_;
    Index rows_;
    Index columns_;
    Index inner_rows_;
    device::Buffer<double> unused_dot_;
    std::optional<comm::Halo> halo_;
    sparse::SlicedMatrix<double> inner_;
    sparse::SlicedMatrix<double> outer_;
};

}  // namespace wavelane::heat
