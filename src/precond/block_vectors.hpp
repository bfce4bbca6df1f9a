#pragma once

#include "kernels/fields/list.hpp"
#include "precond/schur.hpp"

namespace wavelane::precond {

/// One block's part of a right-hand side, and of the answer.
class BlockVectors {
public:
    BlockVectors(device::Executor& device, linalg::RowList rows)
        : device_(device),
          rows_(std::move(rows)),
          in_(device, rows_->size()),
          out_(device, rows_->size()) {}

    [[nodiscard]] Index size() const { return static_cast<Index>(rows_->size()); }
    [[nodiscard]] double* in() const { return in_.data(); }
    [[nodiscard]] double* out() const { return out_.data(); }

    void take(const double* whole) const {
        if (size() > 0) {
            device_.launch(size(), kernels::TakeSelected{rows_->data(), whole, in()});
        }
    }
    void put(double* whole) const {
        if (size() > 0) {
            device_.launch(size(), kernels::PutSelected{rows_->data(), out(), whole});
        }
    }

private:
    device::Executor& device_;
    linalg::RowList rows_;
    linalg::Buffer<double> in_;
    linalg::Buffer<double> out_;
};

/// y −= matrix × x, unless the matrix is null.
inline void subtract_product(const SharedMatrix& matrix, const double* x, double* y) {
    if (matrix) {
        matrix->launch(kernels::Residual<double>{matrix->rounded(), x, y, y});
    }
}

inline SharedMatrix transpose_of(const SharedMatrix& matrix) {
    return matrix ? matrix->transposed() : nullptr;
}

}  // namespace wavelane::precond
