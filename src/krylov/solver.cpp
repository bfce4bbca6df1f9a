#include "krylov/solver.hpp"

#include <cmath>
#include <utility>

namespace wavelane::krylov {

KrylovSolver::KrylovSolver(const MethodEntry& entry, std::unique_ptr<Operator> matrix,
                           std::unique_ptr<Operator> preconditioner, InnerStop stop)
    : Operator(preconditioner->context(), preconditioner->size()),
      entry_(entry),
      stop_(stop),
      matrix_(std::move(matrix)),
      preconditioner_(std::move(preconditioner)) {
    make_method();
}

void KrylovSolver::make_method() {
    method_ = entry_.make(matrix_ ? *matrix_ : *preconditioner_, *preconditioner_);
}

void KrylovSolver::apply(const double* in, double* out) {
    const double start = std::sqrt(
        context().reduce(size(), kernels::ScaleAndShift{{}, in, 1, 0, method_->residual()}));
    const Pass pass{start, stop_.reduction * start, stop_.iterations,
                    [](double /*residual*/) { return true; }};
    if (start > 0 && method_->run(pass).iterations > 0) {
        context().device.launch(size(), kernels::Convert<double>{method_->correction(), out});
    } else {
        context().device.zero(out, size());
    }
}

bool KrylovSolver::take_new_values() {
    // A recorded iteration holds the old pointers.
    method_.reset();
    if (!preconditioner_->take_new_values() || (matrix_ && !matrix_->take_new_values())) {
        return false;
    }
    make_method();
    return true;
}

template <class Derive>
std::unique_ptr<KrylovSolver> KrylovSolver::with_parts(const Derive& derive) const {
    std::unique_ptr<Operator> preconditioner = derive(*preconditioner_);
    std::unique_ptr<Operator> matrix = preconditioner && matrix_ ? derive(*matrix_) : nullptr;
    if (!preconditioner || (matrix_ && !matrix)) {
        return nullptr;
    }
    return std::make_unique<KrylovSolver>(entry_, std::move(matrix), std::move(preconditioner),
                                          stop_);
}

std::unique_ptr<KrylovSolver> KrylovSolver::for_transpose() const {
    return with_parts([](const Operator& part) { return part.transposed(); });
}

std::unique_ptr<KrylovSolver> KrylovSolver::for_batch(int width) const {
    return with_parts([width](const Operator& part) { return part.batched(width); });
}

}  // namespace wavelane::krylov
