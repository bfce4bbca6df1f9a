// COCG (van der Vorst and Melissen, 1990), for the real form of a complex symmetric matrix. It is
// CG with xᵀy in place of the inner product, so its residual may rise on the way. The
// preconditioner must be complex symmetric too.

#include "kernels/krylov/list.hpp"
#include "krylov/method.hpp"

namespace wavelane::krylov {
namespace {

class Cocg final : public KrylovMethod {
public:
    using KrylovMethod::KrylovMethod;

    PassResult run(const Pass& pass) override {
        context().device.write(scalars_.data(), {});
        return drive(pass, [this](int iteration) { iterate(iteration == 0); });
    }

private:
    void iterate(bool first) {
        device::Executor& device = context().device;
        const Index pairs = size() / 2;
        kernels::CocgScalars* s = scalars_.data();
        double* x = correction();
        double* r = residual();
        double* p = p_.data();

        // z = M⁻¹r, and p = z + β p with β = rᵀz over the last rᵀz.
        double* z = work();
        preconditioner().apply(r, z);
        device.launch(pairs, kernels::BilinearDot{{}, r, z, &s->rho});
        context().sum(s->rho.data(), 2);
        device.launch(pairs, kernels::CocgDirection{s, first, z, p, x});

        // q = A p, and the step along p with α = rᵀz / pᵀq.
        double* q = work();
        matrix().apply(p, q);
        device.launch(pairs, kernels::BilinearDot{{}, p, q, &s->p_q});
        context().sum(s->p_q.data(), 2);
        device.launch(pairs, kernels::CocgUpdate{{}, progress(), s, p, q, x, r, &s->norm_squared});
        context().sum(&s->norm_squared);
        device.launch(1, kernels::CocgAdvance{progress(), s});
    }

    Buffer<double> p_ = new_vector();
    Buffer<kernels::CocgScalars> scalars_{context().device, 1};
};

}  // namespace

std::unique_ptr<KrylovMethod> make_cocg(Operator& matrix, Operator& preconditioner) {
    return std::make_unique<Cocg>(matrix, preconditioner);
}

}  // namespace wavelane::krylov
