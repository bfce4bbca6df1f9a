// CG for a saddle-point matrix that is definite where its constraints hold, with a preconditioner
// that solves those exactly (Gould, Hribar and Nocedal, 2001). A first step with the preconditioner
// alone makes them hold, and CG's steps then never leave them.

#include <cmath>

#include "krylov/method.hpp"

namespace wavelane::krylov {
namespace {

class ProjectedCg final : public KrylovMethod {
public:
    ProjectedCg(Operator& matrix, Operator& preconditioner)
        : KrylovMethod(matrix, preconditioner), cg_(make_cg(matrix, preconditioner)) {}

    PassResult run(const Pass& pass) override {
        device::Executor& device = context().device;
        preconditioner().apply(residual(), correction());
        matrix().apply(correction(), work());
        device.launch(size(), kernels::Axpy{-1, work(), residual()});
        const double left = std::sqrt(context().reduce(
            size(), kernels::ScaleAndShift{{}, residual(), 1, 0, cg_->residual()}));

        PassResult result{.interrupted = !pass.observe(left)};
        if (left <= pass.target) {
            result.stop = kernels::Stop::reached;
        } else if (!result.interrupted) {
            result = cg_->run({left, pass.target, pass.max_iterations - 1, pass.observe});
        }
        if (result.iterations > 0) {
            device.launch(size(), kernels::Axpy{1, cg_->correction(), correction()});
            device.launch(size(), kernels::Convert<double>{cg_->residual(), residual()});
        }
        ++result.iterations;
        return result;
    }

    [[nodiscard]] bool is_lanczos() const override { return true; }
    [[nodiscard]] double smallest_eigenvalue(const PassResult& last) const override {
        return last.coefficients.empty() ? 1 : cg_->smallest_eigenvalue(last);
    }

private:
    std::unique_ptr<KrylovMethod> cg_;
};

}  // namespace

std::unique_ptr<KrylovMethod> make_projected_cg(Operator& matrix, Operator& preconditioner) {
    return std::make_unique<ProjectedCg>(matrix, preconditioner);
}

}  // namespace wavelane::krylov
