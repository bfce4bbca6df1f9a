#include "kernels/sparse/cg.hpp"

#include "sparse/iteration.hpp"

namespace wavelane::sparse {
namespace {

class ConjugateGradients final : public Iteration {
public:
    ConjugateGradients(Context context, Index rows, Operator& matrix, Operator& preconditioner)
        : Iteration(context, rows),
          matrix_(matrix),
          preconditioner_(preconditioner),
          direction_(context.device, rows),
          scalars_(Buffer<kernels::CgScalars>::zeros(context.device, 1)),
          step_(context.record([this] { iterate(); })) {}

    PassResult run(const Pass& pass) override {
        const PassResult result = drive(pass, [this](int /*iteration*/) { step_(); });
        context().device.launch(
            rows(), kernels::CgFinish{scalars_.data(), direction_.data(), correction()});
        return result;
    }

private:
    /// Beside the two operators, this moves 60 bytes a row if z is float.
    void iterate() {
        device::Executor& device = context().device;
        kernels::CgScalars* scalars = scalars_.data();
        double* p = direction_.data();

        const kernels::AnyVector z = preconditioner_.apply(residual(), &scalars->rz);
        context().sum(&scalars->rz);
        device.launch(rows(), kernels::CgDirection{progress(), scalars, z, p, correction()});
        const kernels::AnyVector q = matrix_.apply(p, &scalars->pq);
        context().sum(&scalars->pq);
        device.launch(rows(),
                      kernels::CgUpdate{{}, progress(), scalars, q, residual(), &scalars->rr});
        context().sum(&scalars->rr);
        device.launch(1, kernels::CgAdvance{progress(), scalars});
    }

    Operator& matrix_;
    Operator& preconditioner_;
    Buffer<double> direction_;
    Buffer<kernels::CgScalars> scalars_;
    std::function<void()> step_;
};

}  // namespace

std::unique_ptr<Iteration> make_cg(Context context, Index rows, Operator& matrix,
                                   Operator& preconditioner) {
    return std::make_unique<ConjugateGradients>(context, rows, matrix, preconditioner);
}

}  // namespace wavelane::sparse
