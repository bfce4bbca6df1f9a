#include "cpu/tuned/krylov.hpp"

#include <Eigen/Core>

namespace wavelane::cpu {
namespace {

/// A piece of this many entries stays in the first-level cache while the basis streams past it.
constexpr Index piece_rows = 1024;
using Piece = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, piece_rows>;

/// Calls `work(first, w, basis)` with each piece of w, and the basis' columns for it.
template <class Kernel, class Work>
void for_each_piece(const Kernel& kernel, Part part, const Work& work) {
    using Columns = Eigen::Map<const Eigen::MatrixXd, 0, Eigen::OuterStride<>>;
    for (Index first = part.first; first < part.end;) {
        Piece w(std::min(piece_rows, part.end - first));
        for (Index i = 0; i < w.size(); ++i) {
            w[i] = kernel.w[first + i];
        }
        work(first, w,
             Columns(kernel.basis.values + first, w.size(), kernel.basis.count,
                     Eigen::OuterStride<>(kernel.basis.stride)));
        first += static_cast<Index>(w.size());
    }
}

}  // namespace

void launch_tuned(const Team& team, const kernels::GmresProject& kernel, Index n) {
    const auto project = [&](Part part) {
        kernels::Dots dots{};
        for_each_piece(kernel, part, [&](Index /*first*/, const Piece& w, const auto& basis) {
            Eigen::Map<Eigen::VectorXd>(dots.data(), basis.cols()).noalias() +=
                basis.transpose() * w;
        });
        return dots;
    };
    *kernel.result = team.reduce<kernels::Dots>(n, project, kernels::GmresProject::join);
}

void launch_tuned(const Team& team, const kernels::GmresSubtract& kernel, Index n) {
    Eigen::VectorXd factors(kernel.basis.count);
    for (int k = 0; k < factors.size(); ++k) {
        factors[k] = (*kernel.projections)[k / kernels::dots_per_pass][k % kernels::dots_per_pass];
    }
    const auto subtract = [&](Part part) {
        double squares = 0;
        for_each_piece(kernel, part, [&](Index first, Piece& w, const auto& basis) {
            w.noalias() -= basis * factors;
            std::copy(w.begin(), w.end(), kernel.next + first);
            squares += w.squaredNorm();
        });
        return squares;
    };
    *kernel.result = team.reduce<double>(n, subtract, std::plus());
}

}  // namespace wavelane::cpu
