#include "sparse/true_residual.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/sparse/residual.hpp"
#include "wavelane/error.hpp"

namespace wavelane::sparse {

TrueResidual::TrueResidual(const Context& context, const SystemMatrix& matrix, const double* b,
                           double tolerance, double* scratch)
    : context_(context), matrix_(matrix), b_(b), tolerance_(tolerance) {
    const Index rows = matrix.rows();
    const double largest = context.reduce(rows, kernels::LargestMagnitude{{}, b});
    if (std::isinf(largest)) {
        throw InputError("the right-hand side has a value that is not finite");
    }
    scale_ = unit_scale(largest);
    rhs_norm_ = std::sqrt(context.reduce(rows, kernels::Shift{{}, b, scale_, 0, scratch}));
    if (matrix.annihilates_constants() && rhs_norm_ > 0) {
        unreachable_ = std::fabs(mean(scratch)) * std::sqrt(matrix.total_rows()) / rhs_norm_;
    }
}

double TrueResidual::mean(const double* vector) const {
    return context_.reduce(matrix_.rows(), kernels::Sum{{}, vector}) /
           static_cast<double>(matrix_.total_rows());
}

double TrueResidual::relative(double squares) const {
    return std::isnan(squares) ? HUGE_VAL : std::sqrt(squares) / rhs_norm_;
}

ResidualNorms TrueResidual::evaluate(const double* x, double* r) const {
    device::Executor& device = context_.device;
    const Index rows = matrix_.rows();
    ResidualNorms norms;
    if (x == nullptr) {
        device.reduce(rows, kernels::Shift{{}, b_, scale_, 0, r});
    } else {
        const kernels::Csr csr = matrix_.scaled();
        Buffer<double> with_ghosts;
        if (!context_.comm.alone()) {
            with_ghosts = {device, csr.width()};
            device.launch(rows, kernels::Convert<double>{x, with_ghosts.data()});
            comm::Halo(device, context_.comm, matrix_.sharing().pattern)
                .fetch(x, with_ghosts.data() + rows);
            x = with_ghosts.data();
        }
        const auto squares = context_.reduce(rows, kernels::TrueResidual{csr, b_, x, scale_, r});
        norms.whole = norms.reducible = relative(squares.residual);
        norms.rounding = std::numeric_limits<double>::epsilon() / 2 * relative(squares.terms);
        // Where rounding could decide the verdict, both evaluations must agree on it.
        const double doubt = 4 * norms.rounding;
        if (std::fabs(norms.whole - tolerance_) < doubt || norms.whole < doubt) {
            norms.reducible = relative(
                context_.reduce(rows, kernels::CompensatedResidual{{}, csr, b_, x, scale_, r}));
            norms.whole = std::max(norms.whole, norms.reducible);
        }
    }
    if (matrix_.annihilates_constants()) {
        norms.reducible = relative(context_.reduce(rows, kernels::Shift{{}, r, 1, -mean(r), r}));
    }
    return norms;
}

}  // namespace wavelane::sparse
