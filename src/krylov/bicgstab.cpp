// BiCGStab (van der Vorst, 1992), preconditioned from the right. It takes any matrix and, unlike
// GMRES, a fixed amount of memory. A breakdown ends the run, and the next has a new shadow vector.

#include "kernels/krylov/list.hpp"
#include "krylov/method.hpp"

namespace wavelane::krylov {
namespace {

class Bicgstab final : public KrylovMethod {
public:
    using KrylovMethod::KrylovMethod;

    PassResult run(const Pass& pass) override {
        context().device.write(scalars_.data(), {.rho = pass.start * pass.start});
        return drive(pass, [this](int iteration) { iterate(iteration == 0); });
    }

private:
    void iterate(bool first) {
        device::Executor& device = context().device;
        kernels::BicgstabScalars* s = scalars_.data();
        double* x = correction();
        double* r = residual();
        double* z = work();
        double* p = p_.data();
        double* v = v_.data();
        double* t = t_.data();
        double* shadow = shadow_.data();

        // p = r + β (p − ω v), and v = A M⁻¹p.
        device.launch(size(), kernels::BicgstabDirection{s, first, r, v, p, shadow, x});
        preconditioner().apply(p, z);
        matrix().apply(z, v);

        // The step of BiCG, with α = r̂·r / r̂·v.
        device.launch(size(), kernels::Dot{{}, shadow, v, &s->shadow_v});
        context().sum(&s->shadow_v);
        device.launch(size(), kernels::BicgstabHalfStep{progress(), s, z, v, x, r});

        // The step along t = A M⁻¹r that leaves the least residual, with ω = t·r / t·t.
        preconditioner().apply(r, z);
        matrix().apply(z, t);
        device.launch(size(), kernels::BicgstabDots{{}, t, r, &s->of_t});
        context().sum(s->of_t.data(), 2);
        device.launch(size(),
                      kernels::BicgstabUpdate{{}, progress(), s, z, t, shadow, x, r, &s->of_r});
        context().sum(s->of_r.data(), 2);

        // Stop if ‖r‖ is small enough, and else find β.
        device.launch(1, kernels::BicgstabAdvance{progress(), s});
    }

    Buffer<double> p_ = new_vector();
    Buffer<double> v_ = new_vector();
    Buffer<double> t_ = new_vector();
    Buffer<double> shadow_ = new_vector();
    Buffer<kernels::BicgstabScalars> scalars_{context().device, 1};
};

}  // namespace

std::unique_ptr<KrylovMethod> make_bicgstab(Operator& matrix, Operator& preconditioner) {
    return std::make_unique<Bicgstab>(matrix, preconditioner);
}

}  // namespace wavelane::krylov
