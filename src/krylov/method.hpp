#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "kernels/krylov/progress.hpp"
#include "linalg/operator.hpp"

namespace wavelane::krylov {

using linalg::Buffer;
using linalg::Context;
using linalg::Operator;

/// One run of a method on A d = r, from d = 0.
struct Pass {
    double start = 0;   ///< ‖r‖
    double target = 0;  ///< The norm to get down to.
    int max_iterations = 0;
    /// Is given each iteration's residual norm, and returns whether to go on.
    std::function<bool(double)> observe;
};

struct PassResult {
    kernels::Stop stop = kernels::Stop::running;
    int iterations = 0;
    bool interrupted = false;  ///< By the observer.
    std::vector<kernels::Coefficients> coefficients;
};

/// An iterative method with its work vectors. Its operators must outlive it.
class KrylovMethod {
public:
    KrylovMethod(Operator& matrix, Operator& preconditioner);
    KrylovMethod(const KrylovMethod&) = delete;
    KrylovMethod& operator=(const KrylovMethod&) = delete;
    virtual ~KrylovMethod() = default;

    /// The caller fills this before a run, which destroys it.
    [[nodiscard]] double* residual() const { return residual_.data(); }
    /// Holds d after a run of at least one iteration.
    [[nodiscard]] double* correction() const { return correction_.data(); }
    /// M⁻¹r between two runs, for a caller's own use. It leaves the two vectors above alone.
    [[nodiscard]] kernels::AnyVector precondition(const double* r) const;

    virtual PassResult run(const Pass& pass) = 0;

    /// Whether a run applies factors once, whose correction measures the error whatever the
    /// residual.
    [[nodiscard]] virtual bool is_direct() const { return false; }
    /// Whether a run is one Lanczos process, which in time meets the smallest eigenvalue. Such a
    /// method leaves its last residual in `residual()`.
    [[nodiscard]] virtual bool is_lanczos() const { return false; }
    /// The least magnitude among the eigenvalues of M⁻¹A that the last run has met, in its one or
    /// more iterations. It is infinite for a method that cannot tell.
    [[nodiscard]] virtual double smallest_eigenvalue(const PassResult& /*last*/) const {
        return HUGE_VAL;
    }

protected:
    /// Calls `step(iteration)` until the pass is over. Where looking at the residual means waiting
    /// for the device, it does so only after batches that are sized by the rate of convergence. The
    /// steps of a batch that come after the last must leave the correction alone.
    PassResult drive(const Pass& pass, const std::function<void(int)>& step);

    [[nodiscard]] Operator& matrix() const { return matrix_; }
    [[nodiscard]] Operator& preconditioner() const { return preconditioner_; }
    [[nodiscard]] const Context& context() const { return matrix_.context(); }
    [[nodiscard]] Index size() const { return matrix_.size(); }
    [[nodiscard]] Buffer<double> new_vector() const { return {context().device, size()}; }
    /// A vector that keeps nothing from one run to the next.
    [[nodiscard]] double* work() const { return work_.data(); }
    [[nodiscard]] kernels::Progress* progress() const { return progress_.data(); }
    [[nodiscard]] bool recordable() const {
        return matrix_.recordable() && preconditioner_.recordable();
    }

private:
    Operator& matrix_;
    Operator& preconditioner_;
    Buffer<double> residual_;
    Buffer<double> correction_;
    Buffer<double> work_;
    Buffer<kernels::Progress> progress_;
};

/// Conjugate gradients, which the workloads use without the solver.
std::unique_ptr<KrylovMethod> make_cg(Operator& matrix, Operator& preconditioner);

}  // namespace wavelane::krylov
