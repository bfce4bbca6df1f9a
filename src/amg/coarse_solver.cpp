#include "amg/coarse_solver.hpp"

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <cmath>

#include "direct/sparse_lu.hpp"
#include "kernels/direct/list.hpp"
#include "linalg/device_csr.hpp"

namespace wavelane::amg {
namespace {

/// Relative to the diagonal, a pivot below this is taken for the rounding error of a zero.
constexpr double vanishing_pivot = 1e-11;

/// The inverse by a pivoted factorisation of the matrix scaled to a unit diagonal. Vanishing pivots
/// are replaced by one, which pins the unknowns that a singular matrix leaves free.
Eigen::MatrixXd invert_densely(const CsrMatrix& matrix, bool symmetric, bool& mended) {
    const Index n = matrix.rows();
    Eigen::MatrixXd dense = Eigen::MatrixXd::Zero(n, n);
    for (Index row = 0; row < n; ++row) {
        for (Offset entry = matrix.row_offsets[row]; entry < matrix.row_offsets[row + 1]; ++entry) {
            dense(row, matrix.columns[entry]) = matrix.values[entry];
        }
    }
    const Eigen::VectorXd scales = dense.diagonal().unaryExpr(
        [](double value) { return value != 0 ? 1 / std::sqrt(std::fabs(value)) : 0; });
    dense = scales.asDiagonal() * dense * scales.asDiagonal();
    const auto mend = [&mended](double pivot) {
        const bool sound = std::fabs(pivot) > vanishing_pivot;
        mended |= !sound;
        return sound ? pivot : 1;
    };
    Eigen::MatrixXd inverse = Eigen::MatrixXd::Identity(n, n);
    if (symmetric) {
        const Eigen::LDLT<Eigen::MatrixXd> factors(dense);
        inverse = factors.transpositionsP() * inverse;
        factors.matrixL().solveInPlace(inverse);
        inverse = factors.vectorD().unaryExpr(mend).cwiseInverse().asDiagonal() * inverse;
        factors.matrixU().solveInPlace(inverse);
        inverse = factors.transpositionsP().transpose() * inverse;
    } else {
        const Eigen::PartialPivLU<Eigen::MatrixXd> factors(dense);
        dense = factors.matrixLU();
        dense.diagonal() = dense.diagonal().unaryExpr(mend);
        inverse = factors.permutationP() * inverse;
        dense.triangularView<Eigen::UnitLower>().solveInPlace(inverse);
        dense.triangularView<Eigen::Upper>().solveInPlace(inverse);
    }
    return scales.asDiagonal() * inverse * scales.asDiagonal();
}

}  // namespace

template <class T>
std::unique_ptr<CoarseSolver<T>> CoarseSolver<T>::dense(const linalg::Context& context,
                                                        const kernels::Csr& matrix,
                                                        bool symmetric) {
    auto solver = std::make_unique<CoarseSolver>(context, matrix.rows);
    const Eigen::MatrixXd inverse = invert_densely(
        linalg::download(context.device.builder(), matrix), symmetric, solver->mended_);
    solver->dense_inverse_ = {context.device, std::span(inverse.data(), inverse.size())};
    solver->bytes_ = solver->dense_inverse_.bytes();
    return solver;
}

template <class T>
std::unique_ptr<CoarseSolver<T>> CoarseSolver<T>::factored(const linalg::Context& context,
                                                           const linalg::DistributedRows& rows,
                                                           double seconds) {
    direct::SparseLu factors(context, true, [&]() -> std::optional<direct::GatheredMatrix> {
        if (!direct::GatheredMatrix::is_possible(rows)) {
            return std::nullopt;
        }
        direct::GatheredMatrix whole(context.device.builder(), rows);
        // A singular level must still be factored, so the diagonal is raised by a trace.
        whole.regularize(vanishing_pivot);
        return whole;
    });
    if (!factors.affords(seconds)) {
        return nullptr;
    }
    auto solver = std::make_unique<CoarseSolver>(context, rows.matrix.rows);
    solver->sparse_inverse_ = factors.invert();
    solver->widened_ = {context.device, 2 * Offset{rows.matrix.rows}};
    solver->bytes_ =
        static_cast<Offset>(factors.cost().entries) * (context.comm.rank() == 0 ? 12 : 0);
    return solver->sparse_inverse_ ? std::move(solver) : nullptr;
}

template <class T>
void CoarseSolver<T>::solve(const T* b, T* x, int width) {
    device::Executor& device = context_.device;
    if (!sparse_inverse_) {
        device.launch(rows_ * width,
                      kernels::DenseSolve<T>{dense_inverse_.data(), rows_, b, x, width});
        return;
    }
    device.launch(rows_, kernels::Convert<double>{b, widened_.data()});
    sparse_inverse_->apply(widened_.data(), widened_.data() + rows_);
    device.launch(rows_, kernels::Convert<T>{widened_.data() + rows_, x});
}

template <class T>
std::unique_ptr<CoarseSolver<T>> CoarseSolver<T>::transposed() const {
    auto solver = std::make_unique<CoarseSolver>(context_, rows_);
    if (is_dense()) {
        Eigen::MatrixXd inverse(rows_, rows_);
        context_.device.copy(inverse.data(), dense_inverse_.data(), inverse.size());
        inverse.transposeInPlace();
        solver->dense_inverse_ = {context_.device,
                                  std::span<const double>(inverse.data(), inverse.size())};
    } else {
        solver->sparse_inverse_ = sparse_inverse_->transposed();
        solver->widened_ = {context_.device, widened_.size()};
    }
    return solver;
}

template class CoarseSolver<float>;
template class CoarseSolver<double>;

}  // namespace wavelane::amg
