#include "solver/transposed_equations.hpp"

#include <utility>

namespace wavelane::solver {
namespace {

/// With the stored values and the scale apart, as residuals read them.
linalg::DistributedCsr transpose_on(device::Executor& device, const linalg::SystemMatrix& matrix) {
    kernels::Csr rows = matrix.for_setup();
    const double scale = std::exchange(rows.scale, 1);
    linalg::DistributedCsr result = linalg::transpose(device.builder(), {rows, matrix.map()});
    result.matrix.move_to(device);
    result.scale = scale;
    return result;
}

}  // namespace

TransposedEquations::TransposedEquations(const PreparedMatrix& matrix)
    : StoredEquations(matrix.context(), matrix.rows()),
      matrix_(matrix),
      given_(transpose_on(context().device, matrix.given())) {
    follow_preparation();
}

void TransposedEquations::follow_preparation() {
    prepared_.reset();
    if (&matrix_.prepared() != &matrix_.given()) {
        prepared_ = transpose_on(context().device, matrix_.prepared());
    }
}

}  // namespace wavelane::solver
