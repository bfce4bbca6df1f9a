#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "kernels/sparse/progress.hpp"
#include "sparse/operator.hpp"

namespace wavelane::sparse {

/// One run of an iterative method on A d = r, from d = 0.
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
    std::vector<kernels::CgStep> cg_steps;
};

/// An iterative method with its work vectors.
class Iteration {
public:
    Iteration(const Context& context, Index rows);
    virtual ~Iteration() = default;

    /// The caller fills this before a run, which destroys it. CG leaves its last residual here.
    [[nodiscard]] double* residual() const { return residual_.data(); }
    /// Holds d after a run of at least one iteration.
    [[nodiscard]] double* correction() const { return correction_.data(); }

    virtual PassResult run(const Pass& pass) = 0;
    /// Whether a run applies factors once, whose correction measures the error whatever the
    /// residual.
    [[nodiscard]] virtual bool is_direct() const { return false; }
    [[nodiscard]] virtual bool is_cg() const { return false; }
    /// The least magnitude among the eigenvalues of M⁻¹A that the last run has met. That run took
    /// at least one iteration.
    [[nodiscard]] virtual double smallest_eigenvalue(const PassResult& last) const = 0;

protected:
    /// Calls `step(iteration)` until the pass is over. Where looking at the residual means waiting
    /// for the device, it does so only after batches that are sized by the rate of convergence.
    PassResult drive(const Pass& pass, const std::function<void(int)>& step);

    [[nodiscard]] const Context& context() const { return context_; }
    [[nodiscard]] Index rows() const { return rows_; }
    [[nodiscard]] kernels::Progress* progress() const { return progress_.data(); }

private:
    Context context_;
    Index rows_;
    Buffer<double> residual_;
    Buffer<double> correction_;
    Buffer<kernels::Progress> progress_;
};

/// The operators must outlive what these return.
std::unique_ptr<Iteration> make_cg(const Context& context, Index rows, Operator& matrix,
                                   Operator& preconditioner);
/// A run is one restart cycle, preconditioned from the right. A preconditioner that rounds to float
/// is not quite linear, and needs the `flexible` form (Saad, 1993), which takes twice the memory.
std::unique_ptr<Iteration> make_gmres(const Context& context, Index rows, Operator& matrix,
                                      Operator& preconditioner, bool flexible);
/// A run applies the inverse once, so that repeated runs are iterative refinement.
std::unique_ptr<Iteration> make_single_step(const Context& context, Index rows, Operator& inverse);

}  // namespace wavelane::sparse
