#include "cpu/tuned/krylov.hpp"

#include <Eigen/Core>

namespace wavelane::cpu {
namespace {

/// So many rows of the vectors of one launch of dots stay in the first-level cache.
constexpr Index piece_rows = 384;
using Piece = Eigen::Map<Eigen::VectorXd>;
using ConstPiece = Eigen::Map<const Eigen::VectorXd>;

/// Calls `work(first, columns)` with the basis' columns for each piece of the rows.
template <class Work>
void for_each_piece(const kernels::Basis& basis, Part part, const Work& work) {
    using Columns = Eigen::Map<const Eigen::MatrixXd, 0, Eigen::OuterStride<>>;
    for (Index first = part.first; first < part.end;) {
        const Index rows = std::min(piece_rows, part.end - first);
        work(first,
             Columns(basis.values + first, rows, basis.count, Eigen::OuterStride<>(basis.stride)));
        first += rows;
    }
}

}  // namespace

void launch_tuned(const Team& team, const kernels::GmresDots& kernel, Index n) {
    const auto multiply = [&](Part part) {
        kernels::Dots dots{};
        for_each_piece(kernel.basis, part, [&](Index first, const auto& basis) {
            Piece(dots.with_next.data(), basis.cols()).noalias() +=
                basis.transpose() * ConstPiece(kernel.w + first, basis.rows());
            Piece(dots.with_newest.data(), basis.cols()).noalias() +=
                basis.transpose() * ConstPiece(kernel.newest + first, basis.rows());
        });
        return dots;
    };
    *kernel.result = team.reduce<kernels::Dots>(
        n, multiply, [](const auto& a, const auto& b) { return kernels::GmresDots::join(a, b); });
}

void launch_tuned(const Team& team, const kernels::GmresSubtract& kernel, Index n) {
    const ConstPiece factors(kernel.scalars->projections.data(), kernel.basis.count);
    const auto subtract = [&](Part part) {
        double squares = 0;
        for_each_piece(kernel.basis, part, [&](Index first, const auto& basis) {
            Piece w(kernel.w + first, basis.rows());
            w.noalias() -= basis * factors;
            squares += w.squaredNorm();
        });
        return squares;
    };
    *kernel.result = team.reduce<double>(n, subtract, std::plus());
}

void launch_tuned(const Team& team, const kernels::GmresCombine& kernel, Index n) {
    const ConstPiece factors(kernel.scalars->coefficients.data(), kernel.basis.count);
    team.run(n, [&](Part part) {
        for_each_piece(kernel.basis, part, [&](Index first, const auto& basis) {
            Piece(kernel.y + first, basis.rows()).noalias() = basis * factors;
        });
    });
}

}  // namespace wavelane::cpu
